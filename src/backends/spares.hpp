// A driver's objects that are costly to make, kept for their next user.
#pragma once

#include <list>
#include <mutex>
#include <utility>

namespace zlane::detail {

/// An object travels in a list of one, so that giving it back allocates nothing and cannot fail.
template <class Object>
class Spares {
public:
    /// Empty if there is none.
    std::list<Object> take() {
        std::list<Object> taken;
        const std::lock_guard lock(mutex_);
        if (!idle_.empty()) taken.splice(taken.end(), idle_, idle_.begin());
        return taken;
    }

    std::list<Object> take_all() {
        const std::lock_guard lock(mutex_);
        return std::exchange(idle_, {});
    }

    void give_back(std::list<Object>& objects) {
        const std::lock_guard lock(mutex_);
        idle_.splice(idle_.begin(), objects);
    }

private:
    std::mutex mutex_;
    std::list<Object> idle_;
};

}  // namespace zlane::detail
