#include "zlane/commands.hpp"

#include "runtime/access.hpp"
#include "runtime/recording.hpp"
#include "runtime/try.hpp"

namespace zlane {

Commands::Commands() = default;
Commands::Commands(Commands&&) noexcept = default;
Commands& Commands::operator=(Commands&&) noexcept = default;
Commands::~Commands() = default;

Result<Commands> Commands::create(const Device& device, Timing timing) try {
    auto list = detail::Access::backend(device).create_list();
    ZLANE_TRY(list);
    return detail::Access::own(device, std::move(*list), timing);
}
ZLANE_CATCH

Status Commands::copy(Span to, Span from) try {
    if (to.size < from.size) {
        return {Code::invalid_argument,
                "cannot copy " + std::to_string(from.size) + " bytes into " + std::to_string(to.size)};
    }
    if (recording_->backend().traits.copies_by_buffer && from.size > 0 &&
        (to.buffer == 0 || from.buffer == 0)) {
        return {Code::invalid_argument, "a copy on Vulkan needs spans that name their VkBuffer"};
    }
    return recording_->record("copy", [&] { recording_->copy(to, from); });
}
ZLANE_CATCH

Status Commands::submit() try { return recording_->submit(); }
ZLANE_CATCH

Status Commands::wait() try { return recording_->wait(); }
ZLANE_CATCH

Status Commands::run() try {
    ZLANE_TRY(submit());
    return wait();
}
ZLANE_CATCH

Result<double> Commands::seconds() try { return recording_->seconds(); }
ZLANE_CATCH

Result<std::vector<StageTime>> Commands::stage_times() try { return recording_->stage_times(); }
ZLANE_CATCH

}  // namespace zlane
