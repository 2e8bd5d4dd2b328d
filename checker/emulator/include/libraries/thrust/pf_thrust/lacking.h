// Thrust's other functions take any arguments, so that they stop only a program that calls one.
#pragma once

namespace thrust {

namespace pf {
struct any_result {
    template <class T> operator T() const { __builtin_trap(); }
};
}
#define PF_THRUST_LACKS(name)                                                  \
    template <class... Given, class... Args> pf::any_result name(Args &&...) { \
        return PF_CALL(lack, "thrust::" #name), pf::any_result();              \
    }
PF_THRUST_LACKS(shuffle) PF_THRUST_LACKS(shuffle_copy) PF_THRUST_LACKS(device_make_unique) PF_THRUST_LACKS(allocate_unique)
PF_THRUST_LACKS(get_temporary_buffer) PF_THRUST_LACKS(return_temporary_buffer)

}
