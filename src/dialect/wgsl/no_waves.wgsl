// The entry point of a kernel that uses no waves, and so runs on a device without subgroups.

@compute @workgroup_size(GROUP_THREADS)
fn main(@builtin(local_invocation_index) thread: u32, @builtin(workgroup_id) group: vec3<u32>,
        @builtin(num_workgroups) groups: vec3<u32>) {
    own_thread = thread;
    own_group = group.x;
    grid_groups = groups.x;
    kernel_body();
}
