// Thrust turns a failed call of the runtime into an exception.
#pragma once

namespace thrust {
namespace system {

class error_category {
public:
    const char *name() const { return "cuda"; }
    std::string message(int value) const {
        return std::string(cudaGetErrorName((cudaError_t)value)) + ": " + cudaGetErrorString((cudaError_t)value);
    }
};
inline const error_category &cuda_category() {
    static const error_category category;
    return category;
}

class error_code {
    int number;
public:
    error_code(int value = 0, const error_category & = cuda_category()) : number(value) {}
    int value() const { return number; }
    const error_category &category() const { return cuda_category(); }
    std::string message() const { return category().message(number); }
    explicit operator bool() const { return number; }
    friend std::ostream &operator<<(std::ostream &stream, error_code code) { return stream << "cuda:" << code.number; }
    friend bool operator==(error_code one, error_code other) { return one.number == other.number; }
    friend bool operator!=(error_code one, error_code other) { return one.number != other.number; }
};

class system_error : public std::runtime_error {
    error_code error;
public:
    system_error(error_code code, const std::string &context = "")
        : runtime_error(context + (context.empty() ? "" : ": ") + code.message()), error(code) {}
    system_error(int value, const error_category &, const std::string &context = "") : system_error(value, context) {}
    const error_code &code() const noexcept { return error; }
};

namespace detail { using std::bad_alloc; }

}
using system::cuda_category, system::error_category, system::error_code, system::system_error;

namespace pf {
inline void succeed(cudaError_t status, const char *context) {
    if (!status) return;
    (void)cudaGetLastError();
    if (status == cudaErrorMemoryAllocation) throw std::bad_alloc();
    throw system_error(status, context);
}
}
}
