// The containers, and device memory without one. Only the host may use them.
#pragma once

namespace thrust {

template <class T = void> device_ptr<T> device_malloc(size_t count) {
    return device_ptr<T>((T *)pf::allocate(count * sizeof(std::conditional_t<std::is_void_v<T>, char, T>)));
}
inline void device_free(device_ptr<void> start) { pf::succeed(cudaFree(start.get()), "a free failed"); }

namespace pf {
// As `T()` makes them.
template <class T> void construct(T *first, Index count) {
    if constexpr (std::is_trivially_default_constructible_v<T>) {
        if (count > 0) succeed(cudaMemset(first, 0, count * sizeof(T)), "work on the device failed"), wait({});
    } else pf::each(on_device(), count, [](Index i, T *first) { new (first + i) T(); }, first);
}
}
template <class T> device_ptr<T> device_new(device_ptr<void> room, size_t count = 1) {
    return pf::construct((T *)room.get(), count), device_ptr<T>(room);
}
template <class T> device_ptr<T> device_new(device_ptr<void> room, const T &value, size_t count = 1) {
    return pf::fill_n(pf::on_device(), device_ptr<T>(room), count, value), device_ptr<T>(room);
}
template <class T> device_ptr<T> device_new(size_t count = 1) {
    device_ptr<T> start = thrust::device_malloc<T>(count);
    return pf::construct(start.get(), count), start;
}
template <class T> void device_delete(device_ptr<T> start, size_t = 1) { thrust::device_free(start); }

template <class T> struct device_allocator {
    using value_type = T;
    using pointer = device_ptr<T>;
    using const_pointer = device_ptr<const T>;
    using size_type = size_t;
    pointer allocate(size_t count) { return thrust::device_malloc<T>(count); }
    void deallocate(pointer start, size_t) { thrust::device_free(start); }
};
template <class T> using device_malloc_allocator = device_allocator<T>;
template <class T> struct universal_allocator { using value_type = T; };

template <class T, class Allocator = device_allocator<T>> class device_vector;
template <class T> using universal_vector = device_vector<T, universal_allocator<T>>;

namespace pf {
// The base of an allocator that we lack. To make one stops the program.
struct lacking {};

// `std::vector<bool>` packs its elements into bits, and Thrust's vectors do not.
struct boolean {
    bool value;
    boolean(bool value = false) : value(value) {}
    operator bool() const { return value; }
};
template <class T, class Allocator> struct host_storage : std::vector<T, Allocator> {
    using std::vector<T, Allocator>::vector;
};
template <class Allocator> struct host_storage<bool, Allocator> : std::vector<boolean> {
    using vector::vector;
    using value_type = bool;
    using iterator = bool *;
    using const_iterator = const bool *;
    bool *data() { return (bool *)vector::data(); }
    const bool *data() const { return (const bool *)vector::data(); }
    bool *begin() { return data(); }
    const bool *begin() const { return data(); }
    bool *end() { return data() + size(); }
    const bool *end() const { return data() + size(); }
    bool &operator[](size_t i) { return data()[i]; }
    const bool &operator[](size_t i) const { return data()[i]; }
};
template <class It> using if_iterator = std::enable_if_t<is_iterator<It>>;
}

template <class T, class Allocator = std::allocator<T>> class host_vector : public pf::host_storage<T, Allocator> {
    using Storage = pf::host_storage<T, Allocator>;
public:
    host_vector() {}
    explicit host_vector(const Allocator &) {}
    explicit host_vector(size_t count) : Storage(count) {}
    host_vector(size_t count, const Allocator &) : Storage(count) {}
    host_vector(size_t count, const T &value, const Allocator & = Allocator()) : Storage(count, value) {}
    host_vector(std::initializer_list<T> values) : Storage(values.begin(), values.end()) {}
    template <class It, class = pf::if_iterator<It>> host_vector(It first, It last) { assign(first, last); }
    template <class U, class Other> host_vector(const std::vector<U, Other> &other) : Storage(other.begin(), other.end()) {}
    template <class U, class Other> host_vector(const device_vector<U, Other> &other) { *this = other; }
    template <class U, class Other> host_vector &operator=(const std::vector<U, Other> &other) { return assign(other.begin(), other.end()), *this; }
    template <class U, class Other> host_vector &operator=(const device_vector<U, Other> &other) { return assign(other.begin(), other.end()), *this; }

    void assign(size_t count, const T &value) { Storage::assign(count, value); }
    template <class It, class = pf::if_iterator<It>> void assign(It first, It last) {
        if constexpr (pf::side_of<It> != pf::device_side) Storage::assign(first, last);
        else if constexpr (std::is_default_constructible_v<T>) {
            this->resize(last - first);
            pf::download(first, last - first, this->data());
        } else {
            pf::scratch<T, pf::on_host> staged(last - first);
            Storage::assign(staged.start, pf::download(first, last - first, staged.start));
        }
    }
};

template <class T, class Allocator> class device_vector {
    static constexpr bool is_managed = std::is_same_v<Allocator, universal_allocator<T>>;
    T *start = nullptr;
    size_t count = 0, room = 0;

    void set_size(size_t size) { pf::set_size(start, count = size, room, sizeof(T)); }
    void release() {
        if (start) (void)cudaFree(start);
    }
    void reallocate(size_t capacity) {
        if constexpr (std::is_base_of_v<pf::lacking, Allocator>) (void)Allocator();
        T *moved = (T *)pf::allocate(capacity * sizeof(T), is_managed ? pf::for_managed_vector : pf::for_vector);
        pf::transfer({}, moved, start, count * sizeof(T), cudaMemcpyDeviceToDevice);
        release();
        start = moved, room = capacity;
        set_size(count);
    }
    // What it gains is unset.
    void set_length(size_t size) {
        if (size > max_size()) throw std::length_error("a vector cannot be so long");
        if (size > room) reallocate(size > 2 * room ? size : 2 * room);
        set_size(size);
    }
    // Moves the elements from `from` on so that they start at `to`.
    void shift(size_t from, size_t to) {
        size_t bytes = (count - from) * sizeof(T);
        pf::scratch<T, pf::on_device> tail(count - from);
        pf::transfer({}, tail.start, start + from, bytes, cudaMemcpyDeviceToDevice);
        set_length(count - from + to);
        pf::transfer({}, start + to, tail.start, bytes, cudaMemcpyDeviceToDevice);
    }

public:
    using value_type = T;
    using allocator_type = Allocator;
    using size_type = size_t;
    using difference_type = std::ptrdiff_t;
    using pointer = device_ptr<T, is_managed>;
    using const_pointer = device_ptr<const T, is_managed>;
    using iterator = pointer;
    using const_iterator = const_pointer;
    using reference = typename pointer::reference;
    using const_reference = typename const_pointer::reference;
    using reverse_iterator = thrust::reverse_iterator<iterator>;
    using const_reverse_iterator = thrust::reverse_iterator<const_iterator>;

    device_vector() {}
    explicit device_vector(size_t size) : device_vector() { resize(size); }
    device_vector(size_t size, const T &value) : device_vector() { resize(size, value); }
    explicit device_vector(const Allocator &) {}
    device_vector(size_t size, const Allocator &) : device_vector(size) {}
    device_vector(size_t size, const T &value, const Allocator &) : device_vector(size, value) {}
    template <class It, class = pf::if_iterator<It>> device_vector(It first, It last) : device_vector() { assign(first, last); }
    device_vector(std::initializer_list<T> values) : device_vector(values.begin(), values.end()) {}
    device_vector(const device_vector &other) : device_vector(other.begin(), other.end()) {}
    device_vector(device_vector &&other) noexcept { swap(other); }
    template <class U, class Other> device_vector(const device_vector<U, Other> &other) : device_vector(other.begin(), other.end()) {}
    template <class U, class Other> device_vector(const host_vector<U, Other> &other) : device_vector(other.begin(), other.end()) {}
    template <class U, class Other> device_vector(const std::vector<U, Other> &other) : device_vector(other.begin(), other.end()) {}
    ~device_vector() { release(); }

    device_vector &operator=(const device_vector &other) {
        if (this != &other) assign(other.begin(), other.end());
        return *this;
    }
    device_vector &operator=(device_vector &&other) noexcept { return device_vector(std::move(other)).swap(*this), *this; }
    device_vector &operator=(std::initializer_list<T> values) { return assign(values.begin(), values.end()), *this; }
    template <class U, class Other> device_vector &operator=(const device_vector<U, Other> &other) { return assign(other.begin(), other.end()), *this; }
    template <class U, class Other> device_vector &operator=(const host_vector<U, Other> &other) { return assign(other.begin(), other.end()), *this; }
    template <class U, class Other> device_vector &operator=(const std::vector<U, Other> &other) { return assign(other.begin(), other.end()), *this; }
    void assign(size_t size, const T &value) { clear(), resize(size, value); }
    template <class It, class = pf::if_iterator<It>> void assign(It first, It last) {
        if constexpr (pf::is_a<It, forward_iterator_tag>) {
            count = 0;
            set_length(thrust::distance(first, last));
            thrust::copy(first, last, begin());
        } else *this = std::vector<T>(first, last);
    }

    size_t size() const { return count; }
    size_t capacity() const { return room; }
    size_t max_size() const { return PTRDIFF_MAX / sizeof(T); }
    bool empty() const { return !count; }
    Allocator get_allocator() const { return {}; }
    pointer data() { return pointer(start); }
    const_pointer data() const { return const_pointer(start); }
    iterator begin() { return data(); }
    iterator end() { return data() + count; }
    const_iterator begin() const { return data(); }
    const_iterator end() const { return data() + count; }
    const_iterator cbegin() const { return begin(); }
    const_iterator cend() const { return end(); }
    reverse_iterator rbegin() { return reverse_iterator(end()); }
    reverse_iterator rend() { return reverse_iterator(begin()); }
    const_reverse_iterator rbegin() const { return const_reverse_iterator(end()); }
    const_reverse_iterator rend() const { return const_reverse_iterator(begin()); }
    const_reverse_iterator crbegin() const { return rbegin(); }
    const_reverse_iterator crend() const { return rend(); }
    reference operator[](size_t i) { return data()[i]; }
    const_reference operator[](size_t i) const { return data()[i]; }
    reference front() { return *begin(); }
    const_reference front() const { return *begin(); }
    reference back() { return end()[-1]; }
    const_reference back() const { return end()[-1]; }

    void reserve(size_t capacity) {
        if (capacity > room) reallocate(capacity);
    }
    void shrink_to_fit() { reallocate(count); }
    void clear() { set_size(0); }
    void resize(size_t size) {
        size_t old = count;
        set_length(size);
        if (size > old) pf::construct(start + old, size - old);
    }
    void resize(size_t size, T value) {
        size_t old = count;
        set_length(size);
        if (size > old) pf::fill_n(pf::on_device(), begin() + old, size - old, value);
    }
    void push_back(T value) { set_length(count + 1), back() = value; }
    void pop_back() { set_size(count - 1); }
    template <class It, class = pf::if_iterator<It>> iterator insert(const_iterator place, It first, It last) {
        size_t at = place - cbegin();
        shift(at, at + thrust::distance(first, last));
        thrust::copy(first, last, begin() + at);
        return begin() + at;
    }
    iterator insert(const_iterator place, size_t copies, T value) {
        return insert(place, constant_iterator<T>(value), constant_iterator<T>(value, copies));
    }
    iterator insert(const_iterator place, T value) { return insert(place, &value, &value + 1); }
    iterator erase(const_iterator first, const_iterator last) {
        size_t at = first - cbegin();
        shift(last - cbegin(), at);
        return begin() + at;
    }
    iterator erase(const_iterator place) { return erase(place, place + 1); }
    void swap(device_vector &other) noexcept { std::swap(start, other.start), std::swap(count, other.count), std::swap(room, other.room); }
};
// Programs copy this name of a vector's iterator from their compiler's messages.
namespace detail { template <class Pointer> using normal_iterator = Pointer; }
template <class It> using is_contiguous_iterator = std::is_pointer<pf::raw_of<It>>;
template <class It> constexpr bool is_contiguous_iterator_v = is_contiguous_iterator<It>::value;
template <class T, class Allocator> void swap(device_vector<T, Allocator> &one, device_vector<T, Allocator> &other) { one.swap(other); }

namespace pf {
template <class One, class Other> bool have_same_elements(const One &one, const Other &other) {
    const host_vector<typename One::value_type> left(one.begin(), one.end());
    const host_vector<typename Other::value_type> right(other.begin(), other.end());
    return std::equal(left.begin(), left.end(), right.begin(), right.end());
}
}
#define PF_COMPARE_VECTORS(One, Other)                                                                       \
    template <class T, class Allocator, class U, class OtherAllocator>                                       \
    bool operator==(const One<T, Allocator> &one, const Other<U, OtherAllocator> &other) { return pf::have_same_elements(one, other); } \
    template <class T, class Allocator, class U, class OtherAllocator>                                       \
    bool operator!=(const One<T, Allocator> &one, const Other<U, OtherAllocator> &other) { return !(one == other); }
PF_COMPARE_VECTORS(device_vector, device_vector) PF_COMPARE_VECTORS(device_vector, std::vector) PF_COMPARE_VECTORS(std::vector, device_vector)

}
