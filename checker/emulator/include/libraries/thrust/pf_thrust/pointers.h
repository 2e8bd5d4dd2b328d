// `device_ptr`, which is also a device vector's iterator, and the reference that it gives.
#pragma once

namespace thrust {

namespace pf {
// The memory that an iterator reads, as a set. One that reads none suits either side.
enum Side { either_side = 0, host_side = 1, device_side = 2, both_sides = 3 };
}

// The host may follow one that `is_managed`.
template <class T, bool is_managed = false> class device_ptr;

// On the host, each use of it is a copy of one element.
template <class T> class device_reference {
    T *address;
public:
    using value_type = std::remove_cv_t<T>;
    explicit device_reference(device_ptr<T> pointer) : address(pointer.get()) {}
    device_reference(const device_reference &) = default;
    template <class U, class = std::enable_if_t<std::is_convertible_v<U *, T *>>>
    device_reference(const device_reference<U> &other) : address((&other).get()) {}
    device_ptr<T> operator&() const { return device_ptr<T>(address); }

    operator value_type() const {
#ifdef __CUDA_ARCH__
        return *address;
#else
        alignas(T) char bytes[sizeof(T)];
        pf::check_size(address, 1, sizeof(T));
        pf::transfer({}, bytes, address, sizeof(T), cudaMemcpyDeviceToHost);
        return *(value_type *)bytes;
#endif
    }
    const device_reference &operator=(value_type value) const {
#ifdef __CUDA_ARCH__
        *address = value;
#else
        pf::check_size(address, 1, sizeof(T));
        pf::transfer({}, address, __builtin_addressof(value), sizeof(T), cudaMemcpyHostToDevice);
#endif
        return *this;
    }
    const device_reference &operator=(const device_reference &other) const { return *this = (value_type)other; }
    template <class U> const device_reference &operator=(const device_reference<U> &other) const {
        return *this = (value_type)(std::remove_cv_t<U>)other;
    }
#define PF_UPDATE(sign)                                                   \
    const device_reference &operator sign(const value_type &other) const { \
        value_type value = *this;                                         \
        value sign other;                                                 \
        return *this = value;                                             \
    }
    PF_UPDATE(+=) PF_UPDATE(-=) PF_UPDATE(*=) PF_UPDATE(/=) PF_UPDATE(%=)
    PF_UPDATE(&=) PF_UPDATE(|=) PF_UPDATE(^=) PF_UPDATE(<<=) PF_UPDATE(>>=)
    const device_reference &operator++() const { return *this += 1; }
    const device_reference &operator--() const { return *this -= 1; }
    value_type operator++(int) const { value_type old = *this; return *this = old + 1, old; }
    value_type operator--(int) const { value_type old = *this; return *this = old - 1, old; }
    void swap(device_reference other) const {
        value_type kept = *this;
        *this = other, other = kept;
    }
};
template <class T> void swap(device_reference<T> one, device_reference<T> other) { one.swap(other); }
template <class T> std::ostream &operator<<(std::ostream &stream, const device_reference<T> &element) {
    return stream << (std::remove_cv_t<T>)element;
}

template <class T, bool is_managed> class device_ptr {
    T *address = nullptr;
public:
    using element_type = T;
    using value_type = std::remove_cv_t<T>;
    using difference_type = std::ptrdiff_t;
    using pointer = device_ptr;
    using reference = std::conditional_t<is_managed, std::add_lvalue_reference_t<T>, device_reference<T>>;
    using iterator_category = std::random_access_iterator_tag;
    static constexpr int pf_side = pf::device_side;

    device_ptr() = default;
    device_ptr(std::nullptr_t) {}
    template <class U> explicit device_ptr(U *raw) : address(raw) {}
    template <class U, std::enable_if_t<std::is_convertible_v<U *, T *>, int> = 0>
    device_ptr(device_ptr<U, is_managed> other) : address(other.get()) {}
    template <class U, std::enable_if_t<!std::is_convertible_v<U *, T *>, int> = 0>
    explicit device_ptr(device_ptr<U, is_managed> other) : address(static_cast<T *>(other.get())) {}

    T *get() const { return address; }
    T *pf_raw() const { return address; }
    device_ptr base() const { return *this; }
    explicit operator bool() const { return address; }
    T *operator->() const { return address; }
    reference operator*() const { return (*this)[0]; }
    reference operator[](difference_type distance) const {
        if constexpr (is_managed) return address[distance];
        else return reference(*this + distance);
    }
    device_ptr &operator+=(difference_type distance) { return address += distance, *this; }
    device_ptr &operator-=(difference_type distance) { return address -= distance, *this; }
    device_ptr &operator++() { return ++address, *this; }
    device_ptr &operator--() { return --address, *this; }
    device_ptr operator++(int) { return device_ptr(address++); }
    device_ptr operator--(int) { return device_ptr(address--); }
    device_ptr operator+(difference_type distance) const { return device_ptr(address + distance); }
    device_ptr operator-(difference_type distance) const { return device_ptr(address - distance); }
    friend device_ptr operator+(difference_type distance, device_ptr start) { return start + distance; }
    template <class U> difference_type operator-(device_ptr<U, is_managed> other) const { return address - other.get(); }
#define PF_COMPARE_POINTERS(sign)                                                                                    \
    template <class U> bool operator sign(device_ptr<U, is_managed> other) const { return address sign other.get(); }
    PF_COMPARE_POINTERS(==) PF_COMPARE_POINTERS(!=) PF_COMPARE_POINTERS(<)
    PF_COMPARE_POINTERS(>) PF_COMPARE_POINTERS(<=) PF_COMPARE_POINTERS(>=)
    bool operator==(std::nullptr_t) const { return !address; }
    bool operator!=(std::nullptr_t) const { return address; }
};
template <class T> device_ptr(T *) -> device_ptr<T>;
template <class T> using universal_ptr = device_ptr<T, true>;
template <class T, bool is_managed> std::ostream &operator<<(std::ostream &stream, device_ptr<T, is_managed> pointer) {
    return stream << (const void *)pointer.get();
}

template <class T> device_ptr<T> device_pointer_cast(T *raw) { return device_ptr<T>(raw); }
template <class T> device_ptr<T> device_pointer_cast(device_ptr<T> pointer) { return pointer; }
template <class To, class T> To reinterpret_pointer_cast(device_ptr<T> pointer) { return To((typename To::element_type *)pointer.get()); }
template <class To, class T> To static_pointer_cast(device_ptr<T> pointer) { return To(pointer); }
template <class T> T *raw_pointer_cast(T *raw) { return raw; }
template <class T, bool is_managed> T *raw_pointer_cast(device_ptr<T, is_managed> pointer) { return pointer.get(); }
template <class T> T &raw_reference_cast(T &value) { return value; }
template <class T> T &raw_reference_cast(device_reference<T> element) { return *(&element).get(); }

}
