// The calling convention shared by the C++ drivers:
//
//   driver METHOD DIR [key=value ...]
//
// DIR holds vertices.bin (float64 x 3) and, for mesh methods, faces.bin (int32 x 3).
// The driver writes DIR/result.bin, and DIR/seconds.bin (one float64).
#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <fstream>
#include <iostream>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

using Labels = std::vector<std::int32_t>;

class Job {
 public:
  std::vector<std::array<double, 3>> vertices;
  std::vector<std::array<std::int32_t, 3>> faces;

  Job(int argc, char** argv) : dir_(argv[2]) {
    for (int i = 3; i < argc; ++i) {
      const std::string arg = argv[i];
      const std::size_t equals = arg.find('=');
      if (equals == std::string::npos) throw std::runtime_error("expected key=value: " + arg);
      params_[arg.substr(0, equals)] = std::stod(arg.substr(equals + 1));
    }
    read("vertices.bin", vertices);
    read("faces.bin", faces);
    if (vertices.empty()) throw std::runtime_error("no vertices in " + dir_);
    start_ = Clock::now();
  }

  double real(const std::string& key) const {
    const auto found = params_.find(key);
    if (found == params_.end()) throw std::runtime_error("missing parameter: " + key);
    return found->second;
  }

  unsigned count(const std::string& key) const { return static_cast<unsigned>(real(key)); }

  // Stops the clock, which started once the input was in memory, and writes the result.
  template <class T>
  void finish(const std::vector<T>& result) const {
    const std::chrono::duration<double> elapsed = Clock::now() - start_;
    write("result.bin", result);
    write("seconds.bin", std::vector<double>{elapsed.count()});
  }

 private:
  using Clock = std::chrono::steady_clock;

  template <class T>
  void read(const std::string& name, std::vector<T>& items) const {
    std::ifstream in(dir_ + "/" + name, std::ios::binary | std::ios::ate);
    if (!in) return;
    items.resize(static_cast<std::size_t>(in.tellg()) / sizeof(T));
    in.seekg(0).read(reinterpret_cast<char*>(items.data()), items.size() * sizeof(T));
    if (!in) throw std::runtime_error("cannot read " + name);
  }

  template <class T>
  void write(const std::string& name, const std::vector<T>& items) const {
    std::ofstream out(dir_ + "/" + name, std::ios::binary);
    out.write(reinterpret_cast<const char*>(items.data()), items.size() * sizeof(T));
    if (!out.flush()) throw std::runtime_error("cannot write " + name);
  }

  std::string dir_;
  std::map<std::string, double> params_;
  Clock::time_point start_;
};

// Runs the method named on the command line; `driver --version` prints `version`.
inline int dispatch(int argc, char** argv, const std::string& version,
                    const std::map<std::string, void (*)(const Job&)>& methods) {
  if (argc == 2 && std::string(argv[1]) == "--version") {
    std::cout << version << '\n';
    return 0;
  }
  try {
    if (argc < 3) throw std::runtime_error("usage: driver METHOD DIR [key=value ...]");
    const auto method = methods.find(argv[1]);
    if (method == methods.end())
      throw std::runtime_error(std::string(argv[1]) + " is not available in version " + version);
    method->second(Job(argc, argv));
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
