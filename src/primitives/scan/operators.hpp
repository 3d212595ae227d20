// What scans and reductions share: the types that each operator takes, and its work on the `cpu` device.
#pragma once

#include "primitives/common/order.hpp"
#include "zlane/status.hpp"

namespace zlane::detail {

inline Status check_operator(const char* operation, Type type, Operator op) {
    if (size_of(type) == 2)
        return {Code::invalid_argument,
                std::string(operation) + " takes elements of 32 or 64 bits, and not 16"};
    if (op != Operator::sum || type != Type::f64) return {};
    return {Code::invalid_argument,
            std::string(operation) + " takes integers or f32, and not f64, for a sum"};
}

/// One `T` for each variant of the scan's kernels. of() picks the one for a type and an operator.
template <class T>
struct ByOperator {
    T u32, u64, f32, max32, max64;

    [[nodiscard]] const T& of(Type type, Operator op) const {
        if (op != Operator::sum) return size_of(type) == 4 ? max32 : max64;
        return type == Type::f32 ? f32 : size_of(type) == 4 ? u32 : u64;
    }
};

/// The order in which the wanted minimum or maximum has the highest form, except that NaN is higher still.
/// The form 0 is then the right result for no elements.
constexpr dialect::KeyOrder order_of(Type type, Operator op) {
    return order_of(type, FloatOrder::numpy, op == Operator::min);
}

/// `Running` is wider for floats: a serial sum in f32 stops growing long before a GPU's tree of sums does.
template <class T, class Running = T>
struct RunningSum {
    using Element = T;
    Running sum = 0;

    void add(T element) { sum += element; }
    [[nodiscard]] T result() const { return static_cast<T>(sum); }
};

template <class Bits>
struct RunningMaximum {
    using Element = Bits;
    dialect::KeyOrder order;
    Bits highest = 0;

    void add(Bits element) { highest = dialect::max(highest, to_ordered(element, order)); }
    [[nodiscard]] Bits result() const { return from_ordered(highest, order); }
};

/// Calls `work` with the RunningSum or RunningMaximum for this type and operator.
template <class Work>
void with_running(Type type, Operator op, const Work& work) {
    if (op != Operator::sum && size_of(type) == 4)
        return work(RunningMaximum<std::uint32_t>{order_of(type, op)});
    if (op != Operator::sum) return work(RunningMaximum<std::uint64_t>{order_of(type, op)});
    if (type == Type::f32) return work(RunningSum<float, double>{});
    size_of(type) == 4 ? work(RunningSum<std::uint32_t>{}) : work(RunningSum<std::uint64_t>{});
}

}  // namespace zlane::detail
