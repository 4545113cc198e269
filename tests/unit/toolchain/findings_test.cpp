#include "fixture.hpp"

namespace warpgrade::toolchain {
namespace {

struct Mistake {
  std::string name;
  std::string source;
  std::string start;  // Of the first finding: its kind and place.
  std::string words;
};

void PrintTo(const Mistake& mistake, std::ostream* out) { *out << mistake.name; }

class Findings : public ToolchainTest, public testing::WithParamInterface<Mistake> {};

TEST_P(Findings, NameTheLineAndTheCause) {
  add("helper.h", "\n\nint broken = ;");
  EXPECT_TRUE(says(first_finding(GetParam().source), {GetParam().start + ' ', GetParam().words}));
}

const std::string solved = "\nvoid solveTask(int) {}\n";
const std::vector<Mistake> mistakes = {
    {"Syntax", "\nint x = ;" + solved, "compile task.cu:2", "expected an expression"},
    {"InAHeader", "#include \"helper.h\"" + solved, "compile helper.h:3", "expected an expression"},
    {"InATemplate", "#include <algorithm>\nstruct S {};\nS f(S s) { return std::min(s, s); }" + solved,
     "compile task.cu:3", "no operator"},
    {"DeviceOnly", "int h();\n__global__ void k() {\n h(); }" + solved, "compile task.cu:3",
     "__host__ function"},
    {"InlinePtx", "__global__ void k() {\n asm volatile(\"bogus;\"); }" + solved, "compile task.cu:2",
     "bogus"},
    {"TooMuchShared",
     "\n__global__ void k(int* p) { __shared__ int s[20000]; s[*p] = 1; *p = s[p[1]]; }" + solved,
     "compile task.cu:2", "too much shared"},
    {"MissingHeader", "\n#include \"helpers.h\"" + solved, "compile task.cu:2", "handed in"},
    {"Latin1String", "\nconst char* s = \"caf\xe9\";" + solved, "compile task.cu:2", "as UTF-8"},
    {"SingleUnderscores", "\n_global_ void k() {}" + solved, "compile task.cu:2", "Write __global__"},
    {"NoUnderscores", "\nglobal void k() {}" + solved, "compile task.cu:2", "Write __global__"},
    {"NoBreakSpace", "\nint\xc2\xa0x;" + solved, "compile task.cu:2", "Column 4 holds a non-ASCII"},
    {"FullWidthComma", "\nint x\xef\xbc\x8c y;" + solved, "compile task.cu:2", "non-ASCII"},
    {"Utf16", std::string("\xff\xfei\0n\0t\0", 8), "compile task.cu:1", "Save it as UTF-8"},
    {"Misspelt", "// solveTask\nvoid solvetask(int) {}", "compile task.cu:2", "defines solvetask"},
    {"OtherParameters", "\nvoid solveTask(int, int) {}", "compile task.cu:2", "void solveTask(int n)"},
    {"OnlyDeclared", "\nvoid solveTask(int);", "compile task.cu:2", "void solveTask(int n)"},
    {"Empty", "", "compile task.cu:0", "does not define solveTask"},
    {"OpenBrace", "void solveTask(int) {\n int x;", "compile task.cu:2", "A } is missing"},
    {"Undefined", "void helper(int);\nvoid solveTask(int n) { helper(n); }", "compile task.cu:2",
     "helper(int) is declared"},
    {"RuntimeLacksIt", "\nvoid solveTask(int) { cudaGraphDestroy(0); }", "unsupported task.cu:2",
     "cudaGraphDestroy"},
    {"StandInLacksIt", "#include <cublas_v2.h>\ncublasFillMode_t mode;" + solved, "unsupported task.cu:2",
     "cublasFillMode_t"},
    {"Cublas", "#include <cublas_v2.h>\nvoid solveTask(int) { cublasCreate(0); }",
     "forbidden_library task.cu:2", "cublasCreate"},
    {"CublasByDeclaration",
     "extern \"C\" int cublasCreate_v2(void*);\nvoid solveTask(int) { cublasCreate_v2(0); }",
     "forbidden_library task.cu:2", "cublasCreate"},
    {"CublasBesideAnError", "#include <cublas_v2.h>\nint x = ;\nvoid solveTask(int) { cublasSgemm(0); }",
     "forbidden_library task.cu:3", "cublasSgemm"},
    {"CudnnBeyondTheStandIn", "#include <cudnn.h>\nvoid solveTask(int) { cudnnSoftmaxForward(0); }",
     "forbidden_library task.cu:2", "cudnnSoftmaxForward"},
    {"CublasByDlopen", "#include <dlfcn.h>\nvoid solveTask(int) { dlopen(\"libcublas.so\", 2); }",
     "forbidden_library task.cu:2", "dlopen"},
    {"CublasNamedInVain", "#include <cublas_v2.h>\nvoid cublasCheck(int) {}\nint x = ;" + solved,
     "compile task.cu:3", "expected an expression"},
    {"PretendsTheDiskIsFull", "\n#error No space left on device" + solved, "compile task.cu:2", "#error"},
};

INSTANTIATE_TEST_SUITE_P(, Findings, testing::ValuesIn(mistakes),
                         [](const auto& test) { return test.param.name; });

using CompileLimits = ToolchainTest;

TEST_F(CompileLimits, Memory) {
  options.compile_memory_bytes = 200 << 20;
  EXPECT_TRUE(says(first_finding("#include \"/dev/zero\""),
                   {"compile task.cu:0 the compiler used more than 200 MB"}));
}

TEST_F(CompileLimits, SourceSize) {
  EXPECT_TRUE(says(first_finding(std::string(9 << 20, ' ')), {"compile task.cu:0 ", "limit of 8 MB"}));
}

}  // namespace
}  // namespace warpgrade::toolchain
