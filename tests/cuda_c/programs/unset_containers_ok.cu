// The C++ library's own unset bytes, and the program's that pass through it, are no mistake.
#include <algorithm>
#include <array>
#include <bitset>
#include <functional>
#include <iostream>
#include <map>
#include <memory>
#include <numeric>
#include <optional>
#include <sstream>
#include <string>
#include <thread>
#include <tuple>
#include <unordered_map>
#include <variant>
#include <vector>

struct Hit { bool found; float distance; Hit() : found(false) {} };
struct Record { std::string name; bool spare; int key; char tag; };
struct Base { virtual ~Base() {} virtual int value() const = 0; int unused; };
struct Derived : Base { int held; Derived(int held) : held(held) {} int value() const override { return held; } };

int main() {
    std::vector<Hit> hits(3);
    hits[1].found = true, hits[1].distance = 2;
    for (int i = 0; i < 40; i++) hits.push_back(Hit());
    std::stable_sort(hits.begin(), hits.end(), [](const Hit &a, const Hit &b) { return a.found > b.found; });
    for (Hit hit : hits) if (hit.found) std::cout << hit.distance << "\n";

    std::vector<Record> records;
    for (int i = 0; i < 5; i++) {
        Record record;
        record.name = std::string(10 * i, '\xfe'), record.key = -i;
        records.push_back(record);
    }
    std::sort(records.begin(), records.end(), [](auto &a, auto &b) { return a.key < b.key; });
    std::string small;
    small += "\xfe\xfe";
    std::cout << (int)(unsigned char)records[0].name[3] << " " << (int)(unsigned char)small[1] << "\n";

    std::unique_ptr<float[]> raw(new float[8]);
    std::fill_n(raw.get(), 4, 1.5f);
    std::swap(raw[0], raw[7]), std::reverse(raw.get(), raw.get() + 8);
    std::vector<float> copied(raw.get(), raw.get() + 8);
    std::copy(raw.get(), raw.get() + 8, std::back_inserter(copied));
    std::cout << std::accumulate(copied.begin() + 4, copied.begin() + 7, copied[8]) << "\n";

    std::istringstream in("254 -2 word \xfe\xfe\xfe\xfe\xfe rest of it");
    int numbers[2];
    unsigned char byte;
    char word[8], bytes[4], rest[32];
    in >> numbers[0] >> numbers[1] >> word >> byte;
    in.read(bytes, 2), in.rdbuf()->sgetn(bytes + 2, 2), in.getline(rest, sizeof rest);
    std::cout << (int)*(unsigned char *)numbers << numbers[1] << word << (int)byte << (int)bytes[1] + bytes[3] << rest << "\n";

    std::optional<double> nothing, other = nothing;
    std::variant<char, double> either = 'c', same = either;
    std::array<short, 4> few;
    std::iota(few.begin(), few.end(), 0);
    std::vector<bool> bits(70);
    bits.push_back(true);
    std::bitset<9> mask;
    mask[3] = true;
    std::map<int, Hit> by_key;
    std::unordered_map<std::string, std::tuple<char, long>> by_name{{"a", {'x', 2}}};
    by_key[2] = hits[5];
    std::shared_ptr<Base> shape = std::make_shared<Derived>(4);
    Derived twin = *static_cast<Derived *>(shape.get());
    std::function<int(int)> add = [=](int to) { return to + twin.value(); };
    std::cout << other.has_value() << std::get<char>(same) << few[3] << bits[70] << mask.count() << by_key[2].found
              << std::get<1>(by_name["a"]) << add(1) << "\n";

    unsigned char *shared = new unsigned char[2000];
    static unsigned char fixed[2000];
    auto fill = [](unsigned char *to) { for (int i = 0; i < 1000; i++) to[i] = 254; };
    std::thread first(fill, shared), second(fill, fixed), third(fill, shared + 1000);
    first.join(), second.join(), third.join();
    std::cout << std::accumulate(shared, shared + 2000, 0) + fixed[999] << "\n";
    delete[] shared;
}
