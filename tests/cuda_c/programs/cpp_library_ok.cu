// A tour of the C++ library and language on the host. None of it may earn a finding.
#include <algorithm>
#include <chrono>
#include <complex>
#include <fstream>
#include <functional>
#include <iomanip>
#include <iostream>
#include <map>
#include <memory>
#include <mutex>
#include <numeric>
#include <random>
#include <set>
#include <sstream>
#include <string>
#include <thread>
#include <unordered_map>
#include <vector>
#include <deque>
#include <array>
#include <optional>
#include <variant>
#include <atomic>
#include <cstring>
struct Shape { virtual ~Shape() = default; virtual double area() const = 0; };
struct Sq : Shape { double s; Sq(double s): s(s) {} double area() const override { return s*s; } };
struct Noisy { std::string n; ~Noisy() { std::cout << "bye " << n << "\n"; } } noisy{"global"};
struct Bits { unsigned a:3, b:13; unsigned char c; };
struct alignas(128) Wide { float v[3]; };
thread_local int mine = 4;
struct Times { float k; __device__ float operator()(float x) const { return k * x; } };
template <class F> __global__ void apply(float *v, int n, F f) { int i = blockIdx.x*blockDim.x+threadIdx.x; if (i<n) v[i]=f(v[i]); }
int depth(int n) { std::string s(40,'x'); int a[4]={n}; if (!n) throw std::out_of_range("deep"); return depth(n-1)+a[0]; }
int main(int argc, char **argv) {
  std::vector<float> v(100); std::iota(v.begin(), v.end(), 0.f);
  std::mt19937 g(1); std::shuffle(v.begin(), v.end(), g); std::sort(v.begin(), v.end(), [](float a, float b){return a>b;});
  float *raw; cudaMalloc(&raw, 400); std::unique_ptr<float, decltype(&cudaFree)> d(raw, &cudaFree);
  cudaMemcpy(d.get(), v.data(), 400, cudaMemcpyHostToDevice);
  float k = 2; apply<<<4,32>>>(d.get(), 100, Times{k});
  cudaMemcpy(&v[0], d.get(), 400, cudaMemcpyDeviceToHost);
  std::cout << std::fixed << std::setprecision(2) << v[0] << ' ' << std::accumulate(v.begin(), v.end(), 0.0) << std::endl;
  std::map<std::string,int> m; std::unordered_map<int,std::vector<int>> u; std::deque<int> q; std::set<int> s;
  for (int i=0;i<3000;i++) { m[std::to_string(i%7)]++; u[i%50].push_back(i); q.push_front(i); s.insert(i*7%101); }
  for (auto &[a,b] : m) std::cout << a << b; std::cout << u[3][2] << q[2000] << s.size() << "\n";
  std::vector<std::unique_ptr<Shape>> shapes; shapes.push_back(std::make_unique<Sq>(3)); auto sp = std::make_shared<Sq>(2);
  std::cout << shapes[0]->area() << (dynamic_cast<Sq*>(shapes[0].get())!=nullptr) << sp->area() << "\n";
  try { depth(50); } catch (const std::exception &e) { std::cout << e.what() << "\n"; }
  try { v.at(1000); } catch (std::out_of_range &) { std::cout << "at\n"; }
  { std::ofstream f("scratch.bin", std::ios::binary); f.write((char*)v.data(), 400); } 
  { std::ifstream f("scratch.bin", std::ios::binary); std::array<float,100> a; f.read((char*)a.data(), 400); std::cout << a[99] << a[1] << "\n"; } remove("scratch.bin");
  std::istringstream in("1 2 three"); int a,b; std::string w; in>>a>>b>>w; std::cout << a+b << w << w[2] << "\n";
  std::vector<std::thread> ts; std::mutex mu; std::atomic<int> n{0}; long total=0;
  for (int t=0;t<4;t++) ts.emplace_back([&,t]{ std::vector<int> loc(1000,t); int arr[8]={}; for (int i=0;i<1000;i++) {arr[i%8]+=loc[i]; n++;} mine+=t; float *p; cudaMalloc(&p,4); cudaFree(p); std::lock_guard<std::mutex> l(mu); total+=arr[0]+mine;});
  for (auto &t: ts) t.join(); std::cout << n << ' ' << total << "\n";
  auto t0 = std::chrono::steady_clock::now(); std::function<int(int)> f = [&](int x){return x<2?1:x*f(x-1);};
  std::complex<double> z(1,2); z = z*z/z; std::optional<int> o=3; std::variant<int,std::string> va=std::string("hi");
  Bits *bits = new Bits[3](); bits[2].b=77; Wide *wide = new Wide[2]; wide[1].v[2]=1; Noisy *ns = new Noisy[2]{{"a"},{"b"}};
  __int128 big = (__int128)1<<100; long double ld = 2; std::vector<bool> vb(70); vb[69]=true; std::vector<std::vector<int>> vv(3, std::vector<int>(4,1)); vv[2][3]=5;
  std::cout << f(5) << z << *o << std::get<1>(va) << bits[2].b << ((size_t)wide%128) << (long)(big/((__int128)3<<90)) << ld << vb[69] << vv[2][3] << (std::chrono::steady_clock::now()>=t0) << "\n";
  delete[] bits; delete[] wide; delete[] ns;
}
