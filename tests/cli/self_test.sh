#!/usr/bin/env bash
# self_test.sh ZLANE: --self-test passes on each device, and says what is wrong with a faulty driver.
zlane=$1
root=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=tests/programs/harness.sh
. "$root/tests/programs/harness.sh"

# reports STATUS COMMAND...: it must exit with STATUS. What it prints goes to `report`.
reports() {
  local status=$1
  shift
  "$@" >report
  check test $? = "$status"
}

reports 0 "$zlane" --self-test
check grep -q '^zlane [0-9.]*, built for ' report
for device in $("$zlane" --list-devices | grep -v unavailable | cut -d' ' -f1); do
  check grep -q 'decode one long frame *ok' <(grep -A12 "^Testing $device" report)
done
reports 0 "$zlane" --self-test --device cpu
check test "$(grep '^Testing' report)" = 'Testing cpu'
reports 1 "$zlane" --self-test --device cuda:99
check grep -q "^FAILED: cannot open device 'cuda:99'" report

if ! grep '^vulkan:0' report | grep -qv unavailable; then
  echo "The faulty drivers are skipped: no Vulkan device works"
  finish
  exit
fi

# Stands in front of the real loader. With LOSE_WORK it leaves out a dispatch, and then builds no more pipelines,
# so that nothing runs on what is missing. Without it, it hides the subgroup operations.
cat >loader.c <<'END'
#define VK_NO_PROTOTYPES
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan_core.h>

static PFN_vkVoidFunction find_in_device, dispatch, build, describe;
static int lost;

static void lose_dispatch(VkCommandBuffer commands, uint32_t x, uint32_t y, uint32_t z) {
    if (x == 1) ((PFN_vkCmdDispatch)dispatch)(commands, x, y, z);
    else lost = 1;
}
static VkResult stop_building(VkDevice device, VkPipelineCache cache, uint32_t count,
                              const VkComputePipelineCreateInfo* what, const VkAllocationCallbacks* how, VkPipeline* made) {
    return lost ? VK_ERROR_UNKNOWN : ((PFN_vkCreateComputePipelines)build)(device, cache, count, what, how, made);
}
static void hide_waves(VkPhysicalDevice gpu, VkPhysicalDeviceProperties2* all) {
    ((PFN_vkGetPhysicalDeviceProperties2)describe)(gpu, all);
    for (VkBaseOutStructure* link = all->pNext; link; link = link->pNext) {
        if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES)
            ((VkPhysicalDeviceVulkan11Properties*)link)->subgroupSupportedOperations = 0;
    }
}
#define REPLACE(wanted, kept, by) if (!strcmp(name, wanted)) return kept = real, (PFN_vkVoidFunction)by
static PFN_vkVoidFunction find_faulty(VkDevice device, const char* name) {
    PFN_vkVoidFunction real = ((PFN_vkGetDeviceProcAddr)find_in_device)(device, name);
    REPLACE("vkCmdDispatch", dispatch, lose_dispatch);
    REPLACE("vkCreateComputePipelines", build, stop_building);
    return real;
}
PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance, const char* name) {
    PFN_vkVoidFunction real =
        ((PFN_vkGetInstanceProcAddr)dlsym(dlopen(LOADER, RTLD_NOW), "vkGetInstanceProcAddr"))(instance, name);
    if (getenv("LOSE_WORK")) { REPLACE("vkGetDeviceProcAddr", find_in_device, find_faulty); }
    else { REPLACE("vkGetPhysicalDeviceProperties2", describe, hide_waves); }
    return real;
}
END
check cc -shared -fPIC -DLOADER="\"$(cc -print-file-name=libvulkan.so.1)\"" -o libvulkan.so.1 loader.c -ldl
export LD_LIBRARY_PATH=$work

reports 1 env LOSE_WORK=1 "$zlane" --self-test --device vulkan:0
check grep -q '^  fill *FAILED: byte 3 is wrong' report
check grep -q '^  sort *FAILED: .*building the pipeline' report
check grep -q '^  driver  *[^ ]' report

reports 0 "$zlane" --self-test --device vulkan:0
check grep -q '^vulkan:0 .*decoding unavailable: it lacks subgroup' report
check grep -q '^  scan *ok' report
check grep -q '^  sort *skipped: it lacks subgroup' report

finish
