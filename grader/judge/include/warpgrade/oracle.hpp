#pragma once

// All that a task's oracle needs. It includes nothing, so that an oracle compiles in a moment.

namespace warpgrade {

enum class ElementType {
  int8,
  uint8,
  int16,
  uint16,
  int32,
  uint32,
  int64,
  uint64,
  half,
  bfloat16,
  float32,
  float64,
};

struct Half {
  unsigned short bits;

  operator float() const {
    const int exponent = bits >> 10 & 31;
    const int fraction = bits & 1023;
    float magnitude = __builtin_ldexpf(exponent ? fraction + 1024 : 2 * fraction, exponent - 25);
    if (exponent == 31) magnitude = fraction ? __builtin_nanf("") : __builtin_inff();
    return bits >> 15 ? -magnitude : magnitude;
  }
};

struct BFloat16 {
  unsigned short bits;

  operator float() const { return __builtin_bit_cast(float, unsigned{bits} << 16); }
};

template <typename T>
constexpr ElementType element_type_of() {
  using Type = ElementType;
  if constexpr (__is_same(T, Half)) {
    return Type::half;
  } else if constexpr (__is_same(T, BFloat16)) {
    return Type::bfloat16;
  } else if constexpr (__is_same(T, bool)) {
    return Type::uint8;
  } else if constexpr (T(0.5) != 0) {
    return sizeof(T) == 4 ? Type::float32 : Type::float64;
  } else if constexpr (T(-1) < T(1)) {
    return sizeof(T) == 1   ? Type::int8
           : sizeof(T) == 2 ? Type::int16
           : sizeof(T) == 4 ? Type::int32
                            : Type::int64;
  } else {
    return sizeof(T) == 1   ? Type::uint8
           : sizeof(T) == 2 ? Type::uint16
           : sizeof(T) == 4 ? Type::uint32
                            : Type::uint64;
  }
}

// Thrown before a wrong index can damage the judge, which then names the oracle's line.
struct OutOfBounds {
  long index;
  long size;

  // The end may be named, as in &x[n], unless it is `used`.
  static void check(long index, long size, bool used) {
    if (static_cast<unsigned long>(index) >= static_cast<unsigned long>(size) + (used ? 0 : 1))
      throw OutOfBounds{index, size};
  }
};

template <typename T>
struct Elements {
  T* data;
  long size;

  T& operator[](long index) const {
    OutOfBounds::check(index, size, false);
    return data[index];
  }
  T* begin() const { return data; }
  T* end() const { return data + size; }
};

// A row-major view. One dimension makes a single row; of more than two, all but the last count as rows.
struct Matrix {
  void* data;
  ElementType type;
  long rows;
  long columns;
};

template <typename T>
struct ScratchMatrix : Matrix {
  T& operator()(long row, long column) const { return static_cast<T*>(data)[row * columns + column]; }
};

// A floating-point answer. An element's scale is what the task's relative tolerance applies to.
struct Expected {
  double* values;
  double* scales;
  long size;

  void add(long index, double term) const {
    OutOfBounds::check(index, size, true);
    values[index] += term;
    scales[index] += __builtin_fabs(term);
  }
  void set(long index, double value) const { set(index, value, __builtin_fabs(value)); }
  void set(long index, double value, double scale) const {
    OutOfBounds::check(index, size, true);
    values[index] = value;
    scales[index] = scale;
  }
};

// One call of the task's function. Arguments are named as in task.toml; a wrong name or type throws.
class Call {
 public:
  virtual double real(const char* scalar) const = 0;
  // A uint64 keeps its bits.
  virtual long integer(const char* scalar) const = 0;

  // Only prepare() may change an input. A program's are of char: "stdin", "args", and its files by their
  // names.
  template <typename T>
  Elements<T> input(const char* name) {
    return elements<T>(Part::input, name);
  }
  // An integer output's answer, all zero at first.
  template <typename T>
  Elements<T> exact(const char* name) {
    return elements<T>(Part::answer, name);
  }
  // A floating-point output's answer, all zero at first.
  virtual Expected expected(const char* name) = 0;
  // Any value will do for these elements of an output.
  virtual void ignore(const char* output, long first, long count) = 0;
  // Adds to what a program must write to "stdout" or to a file.
  virtual void expect_text(const char* output, const char* text, long size) = 0;
  void expect_text(const char* output, const char* text) {
    expect_text(output, text, static_cast<long>(__builtin_strlen(text)));
  }

  virtual Matrix matrix(const char* input) = 0;
  template <typename T>
  ScratchMatrix<T> scratch_matrix(long rows, long columns) {
    return {allocate(element_type_of<T>(), rows, columns)};
  }
  // Floating-point operands are multiplied in double; 32-bit integers wrap around.
  virtual void expect_product(const char* output, const Matrix& left, const Matrix& right) = 0;

  // For compare(): what the submission wrote, and a complaint about one of its elements.
  template <typename T>
  Elements<const T> actual(const char* name) {
    const Elements<T> found = elements<T>(Part::actual, name);
    return {found.data, found.size};
  }
  virtual void reject(const char* output, long index, const char* reason) = 0;

 protected:
  enum class Part { input, answer, actual };

  ~Call() = default;
  virtual Matrix find(Part part, const char* name, ElementType type) = 0;
  virtual Matrix allocate(ElementType type, long rows, long columns) = 0;

 private:
  template <typename T>
  Elements<T> elements(Part part, const char* name) {
    const Matrix found = find(part, name, element_type_of<T>());
    return {static_cast<T*>(found.data), found.rows * found.columns};
  }
};

extern "C" {
// Gives the answer for the outputs.
[[gnu::visibility("default")]] void oracle(Call& call);
// Optional: rewrites the random inputs first.
[[gnu::visibility("default")]] void prepare(Call& call);
// Optional: judges outputs for which oracle() gave no answer.
[[gnu::visibility("default")]] void compare(Call& call);
}

}  // namespace warpgrade
