// Windows and listings, which need no device.
#include <gmock/gmock.h>

#include <random>

#include "backends/slots/views.hpp"
#include "common.hpp"
#include "runtime/listing.hpp"

namespace zlane::test {
namespace {

using detail::Touch;
using detail::slots::BufferRef;
using detail::slots::View;
using example::must;
using testing::HasSubstr;

class Slots : public testing::Test {
protected:
    Slots() {
        traits.slots = 8;
        traits.slot_bytes = 4096;
    }

    BufferRef buffer(std::uint64_t bytes) { return space->add({std::make_shared<char>(), bytes}); }

    /// For a kernel that has one address, and follows others that it reads.
    Result<std::vector<View>> dispatch(Address address, Touch touch, Touch stored) {
        const detail::Kernel kernel{"", "", 1, {}, {}, {{}, {{{0, touch}}}, stored}};
        return views.for_dispatch(kernel, {&address, sizeof address});
    }

    detail::Traits traits;
    const std::shared_ptr<detail::slots::AddressSpace> space =
        std::make_shared<detail::slots::AddressSpace>();
    detail::slots::Views views{*space, traits};
};

TEST_F(Slots, WindowsCoverEveryRangeAndNeverOverlap) {
    traits.slots = 1000;
    std::minstd_rand random(1);
    const std::array buffers{buffer(20'004), buffer(9'000)};
    for (int round = 0; round < 500; ++round) {
        views.clear();
        std::vector<Span> ranges;
        for (auto count = random() % 6; count != 0; --count) {
            const BufferRef& chosen = buffers[random() % 2];
            const std::uint64_t start = random() % chosen->size;
            ranges.push_back(
                {chosen->address + start, 1 + random() % (chosen->size - start) / (1 + random() % 30)});
            must(views.add({ranges.back().address, ranges.back().size, false, true}));
        }
        const std::vector<View> found = must(dispatch(0, Touch::none, Touch::read));
        for (std::size_t i = 0; i < found.size(); ++i) {
            const View& view = found[i];
            ASSERT_EQ(view.offset % detail::slot_alignment, 0U);
            ASSERT_TRUE(view.size != 0 && view.size <= traits.slot_bytes);
            ASSERT_LE(view.offset + view.size, view.buffer->size);
            ASSERT_TRUE(view.size % 16 == 0 || view.offset + view.size == view.buffer->size);
            ASSERT_TRUE(i == 0 || found[i - 1].end() <= view.start());
        }
        for (const Span& range : ranges) {
            Address at = range.address;
            for (const View& view : found) {
                if (view.start() <= at && at < view.end()) at = view.end();
            }
            ASSERT_GE(at, range.address + range.size) << "round " << round;
        }
    }
}

TEST_F(Slots, ADispatchBindsWhatItsKernelReaches) {
    const BufferRef table = buffer(64), input = buffer(64), output = buffer(64), other = buffer(64);
    must(views.add({table->address, 64, true, false}));
    must(views.add({input->address, 64, false, true}));
    must(views.add({output->address, 64, true, true}));
    must(views.add({other->address, 64, true, false}));
    const auto bound = [&](Touch touch, Touch stored) {
        std::vector<std::pair<BufferRef, Touch>> found;
        for (const View& view : must(dispatch(table->address + 8, touch, stored)))
            found.emplace_back(view.buffer, view.touch);
        return found;
    };
    using testing::Pair;
    EXPECT_THAT(bound(Touch::write, Touch::none), testing::ElementsAre(Pair(table, Touch::write)));
    EXPECT_THAT(bound(Touch::read, Touch::atomic),
                testing::ElementsAre(Pair(output, Touch::atomic), Pair(table, Touch::read),
                                     Pair(input, Touch::read)));
}

TEST_F(Slots, AViewKnowsWhichAddressesLieInIt) {
    const BufferRef table = buffer(6000), input = buffer(64);
    must(views.add({table->address, 6000, true, false}));
    must(views.add({input->address, 64, false, true}));
    const auto provenances = [&](Address address, Touch stored) {
        std::vector<std::uint32_t> found;
        for (const View& view : must(dispatch(address, Touch::read, stored)))
            found.push_back(view.provenances);
        return found;
    };
    using detail::slots::stored_provenance;
    EXPECT_THAT(provenances(table->address, Touch::read), testing::ElementsAre(1, 1, stored_provenance));
    EXPECT_THAT(provenances(input->address, Touch::read), testing::ElementsAre(1 | stored_provenance));
    EXPECT_THAT(provenances(input->address, Touch::none), testing::ElementsAre(1));
}

TEST_F(Slots, AddressesAreStableAndNotReused) {
    const detail::slots::Object object = std::make_shared<char>();
    BufferRef first = space->add({object, 64});
    const Address address = first->address;
    EXPECT_EQ(space->add({object, 64})->address, address);
    EXPECT_EQ(must(space->find(address + 60, 100)).size, 4U);
    EXPECT_FALSE(space->find(address + 65, 1));
    first.reset();
    EXPECT_NE(space->add({object, 64})->address, address);
    EXPECT_THAT(space->find(address, 1).status().message(), HasSubstr("none of this device's buffers"));
}

TEST_F(Slots, WithoutExtentsAllBuffersButIdleOnesAreBound) {
    std::vector<BufferRef> buffers(9);
    for (BufferRef& each : buffers) each = buffer(16);
    must(views.add(detail::Use::everything()));
    EXPECT_THAT(dispatch(0, Touch::none, Touch::read).status().message(), HasSubstr("set its `extents`"));
    space->set_idle(*buffers[3], true);
    views.clear();
    must(views.add(detail::Use::everything()));
    EXPECT_EQ(must(dispatch(0, Touch::none, Touch::read)).size(), 8U);
}

TEST_F(Slots, EveryRunOfAListingFitsTheSlots) {
    std::minstd_rand random(2);
    std::vector<BufferRef> buffers(12);
    for (BufferRef& each : buffers) each = buffer(30'000);
    const auto any_range = [&] {
        return Span{buffers[random() % 12]->address + random() % 24'000, random() % 6'000};
    };
    std::vector<detail::Footprint> entries(400);
    for (auto& entry : entries) entry = {any_range(), any_range()};

    std::size_t done = 0;
    const auto check_run = [&](std::size_t first, std::size_t end, const Extents& extents) {
        EXPECT_EQ(std::exchange(done, end), first);
        views.clear();
        for (const auto* list : {&extents.inputs, &extents.outputs}) {
            for (const Span& range : *list) must(views.add({range.address, range.size, true, true}));
        }
        EXPECT_LE(must(dispatch(0, Touch::none, Touch::read)).size(), traits.slots - 2);
        for (std::size_t i = first; i < end; ++i) {
            const Span output = entries[i].output;
            EXPECT_TRUE(output.size == 0 || std::ranges::any_of(extents.outputs, [&](Span listed) {
                            return listed.address <= output.address &&
                                   output.address + output.size <= listed.address + listed.size;
                        }));
        }
        return Status();
    };
    must(detail::for_each_run(
        traits, 2, entries.size(), [&](std::size_t i) { return entries[i]; }, check_run));
    EXPECT_EQ(done, entries.size());
}

}  // namespace
}  // namespace zlane::test
