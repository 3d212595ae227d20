#include "primitives/scan/scan.hpp"

#include "dialect/host.hpp"
#include "kernel_list.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/try.hpp"

namespace zlane::dialect {
#include "primitives/scan/scan_args.h"
}

namespace zlane::detail {

using namespace dialect;

Status prepare_scan(Backend& backend) {
    ZLANE_TRY(backend.prepare(kernels::reduce_spans));
    return backend.prepare(kernels::scan_spans);
}

void record_scan(Recording& recording, Address values, Count count, Address scratch) {
    static_assert(scan_scratch_bytes == SCAN_THREADS * sizeof(u64));
    const ScanArgs args{ScanValues(values), ScanValues(scratch), count.address, uint(count.maximum), 0};
    const u64 groups = min(divide_up(count.maximum, 4 * u64(SCAN_THREADS)), u64(SCAN_THREADS));
    recording.barrier();
    if (groups > 1) recording.dispatch(kernels::reduce_spans, groups, args);
    recording.barrier();
    recording.dispatch(kernels::scan_spans, groups, args);
    recording.barrier();
}

}  // namespace zlane::detail
