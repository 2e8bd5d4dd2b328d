#include <cstdio>
#include <vector>

#include "scan.h"

int main(int argc, char **argv) {
    std::FILE *file = argc == 2 ? std::fopen(argv[1], "r") : nullptr;
    if (!file) {
        std::fprintf(stderr, "usage: %s NUMBERS.txt\n", argv[0]);
        return 2;
    }
    std::vector<int> numbers;
    for (int number; std::fscanf(file, "%d", &number) == 1;) numbers.push_back(number);
    std::fclose(file);

    std::vector<int> totals(numbers.size());
    if (!numbers.empty()) scan(numbers.data(), totals.data(), numbers.size());
    for (int total : totals) std::printf("%d\n", total);
    return 0;
}
