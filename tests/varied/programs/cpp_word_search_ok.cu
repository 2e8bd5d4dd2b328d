#include <algorithm>
#include <cstdio>
#include <fstream>
#include <iostream>
#include <iterator>
#include <map>
#include <string>
#include <vector>

__global__ void find(const char* text, int n, const char* word, int m, int* places, int* count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, j = 0;
    while (j < m && i + j < n && text[i + j] == word[j]) ++j;
    if (j == m) places[atomicAdd(count, 1)] = i;
}

int main() {
    {
        std::ofstream out("corpus.txt");
        for (int i = 0; i < 12; ++i) out << "banana " << i << (i % 3 ? " bandana" : " cabana") << "\n";
    }
    std::ifstream in("corpus.txt");
    const std::string text((std::istreambuf_iterator<char>(in)), std::istreambuf_iterator<char>());
    std::remove("corpus.txt");
    char *d_text, *d_word;
    int *d_places, *d_count;
    cudaMalloc(&d_text, text.size());
    cudaMalloc(&d_word, 16);
    cudaMalloc(&d_places, text.size() * sizeof(int));
    cudaMalloc(&d_count, sizeof(int));
    cudaMemcpy(d_text, text.c_str(), text.size(), cudaMemcpyHostToDevice);
    std::map<std::string, std::vector<int>> index;
    for (std::string word : {"ana", "band", "cab", "zebra"}) {
        int count;
        cudaMemset(d_count, 0, sizeof(int));
        cudaMemcpy(d_word, word.data(), word.length(), cudaMemcpyHostToDevice);
        find<<<text.size() / 64 + 1, 64>>>(d_text, text.size(), d_word, word.size(), d_places, d_count);
        cudaMemcpy(&count, d_count, sizeof(int), cudaMemcpyDeviceToHost);
        auto& places = index[word];
        places.resize(count);
        cudaMemcpy(places.data(), d_places, count * sizeof(int), cudaMemcpyDeviceToHost);
        std::sort(places.begin(), places.end());
    }
    for (const auto& [word, places] : index) {
        std::cout << word << ": " << places.size() << std::endl;
        if ((places.empty() ? std::string::npos : size_t(places.front())) != text.find(word)) return 1;
    }
    cudaFree(d_text); cudaFree(d_word); cudaFree(d_places); cudaFree(d_count);
}
