// The dialect for WebGPU, part three: threads and groups. A kernel's entry point is in waves.wgsl if it uses
// waves, and otherwise in no_waves.wgsl.

var<private> own_thread: u32;
var<private> own_group: u32;
var<private> grid_groups: u32;

fn flat_thread_index() -> u32 { return own_thread; }
fn group_index() -> u32 { return own_group; }
fn group_count() -> u32 { return grid_groups; }

// Every access is checked against its view, so lavapipe's stray loads do no harm here.
fn per_lane(value: u32) -> u32 { return value; }

fn group_sync_shared() { workgroupBarrier(); }
fn group_sync() {
    workgroupBarrier();
    storageBarrier();
}

// A condition on which all of a group's threads agree, in a form that WGSL's uniformity analysis believes.
var<workgroup> agreed_flag: u32;
fn agreed(flag: bool) -> bool {
    if own_thread == 0u { agreed_flag = u32(flag); }
    return workgroupUniformLoad(&agreed_flag) != 0u;
}
