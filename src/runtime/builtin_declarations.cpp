#include "runtime/builtin_declarations.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "core/text.hpp"

namespace ndcl::detail {
namespace {

/// Functions with the same overloads. The lists are separated by spaces, and an absent width is 1.
struct BuiltinFamily {
  std::string_view names;
  std::string_view types;
  /// With @ for the name. $S is each of the types and $N each width, $T the vector of those, $I and
  /// $U the signed and unsigned integers of that layout, $B what a comparison gives, and $A each
  /// address space. `pure` marks a function of its arguments' values alone.
  std::string_view form;
  std::string_view widths = "1 2 3 4 8 16";
};

constexpr std::string_view real_types = "float double";
constexpr std::string_view whole_types = "char uchar short ushort int uint long ulong";
constexpr std::string_view all_types = "char uchar short ushort int uint long ulong float double";
constexpr std::string_view vector_widths = "2 3 4 8 16";

constexpr auto builtin_families = std::to_array<BuiltinFamily>({
    {"get_work_dim", "uint", "pure uint @(void)", "1"},
    {"get_global_size get_global_id get_global_offset get_local_size get_local_id get_num_groups "
     "get_group_id",
     "uint", "pure size_t @(uint)", "1"},
    {"barrier", "uint", "__attribute__((convergent)) void @(cl_mem_fence_flags)", "1"},
    {"mem_fence read_mem_fence write_mem_fence", "uint", "void @(cl_mem_fence_flags)", "1"},
    {"acos acosh acospi asin asinh asinpi atan atanh atanpi cbrt ceil cos cosh cospi degrees erf "
     "erfc exp exp2 exp10 expm1 fabs floor lgamma log log2 log10 log1p logb radians rint round "
     "rsqrt sign sin sinh sinpi sqrt tan tanh tanpi tgamma trunc",
     real_types, "pure $T @($T)"},
    {"atan2 atan2pi copysign fdim fmax fmin fmod hypot maxmag minmag nextafter pow powr remainder "
     "step",
     real_types, "pure $T @($T, $T)"},
    {"fma mad mix smoothstep", real_types, "pure $T @($T, $T, $T)"},
    {"fmax fmin", real_types, "pure $T @($T, $S)", vector_widths},
    {"step", real_types, "pure $T @($S, $T)", vector_widths},
    {"mix", real_types, "pure $T @($T, $T, $S)", vector_widths},
    {"smoothstep", real_types, "pure $T @($S, $S, $T)", vector_widths},
    {"ldexp pown rootn", real_types, "pure $T @($T, int$N)"},
    {"ldexp", real_types, "pure $T @($T, int)", vector_widths},
    {"ilogb", real_types, "pure int$N @($T)"},
    {"nan", real_types, "pure $T @($U)"},
    {"fract modf sincos", real_types, "$T @($T, $A $T*)"},
    {"frexp lgamma_r", real_types, "$T @($T, $A int$N*)"},
    {"remquo", real_types, "$T @($T, $T, $A int$N*)"},
    {"native_cos native_exp native_exp2 native_exp10 native_log native_log2 native_log10 "
     "native_recip native_rsqrt native_sin native_sqrt native_tan half_cos half_exp half_exp2 "
     "half_exp10 half_log half_log2 half_log10 half_recip half_rsqrt half_sin half_sqrt half_tan",
     "float", "pure $T @($T)"},
    {"native_divide native_powr half_divide half_powr", "float", "pure $T @($T, $T)"},
    {"length", real_types, "pure $S @($T)", "1 2 3 4"},
    {"dot distance", real_types, "pure $S @($T, $T)", "1 2 3 4"},
    {"normalize", real_types, "pure $T @($T)", "1 2 3 4"},
    {"cross", real_types, "pure $T @($T, $T)", "3 4"},
    {"isfinite isinf isnan isnormal signbit", real_types, "pure $B @($T)"},
    {"isequal isnotequal isgreater isgreaterequal isless islessequal islessgreater isordered "
     "isunordered",
     real_types, "pure $B @($T, $T)"},
    {"any all", "char short int long", "pure int @($T)"},
    {"abs", whole_types, "pure $U @($T)"},
    {"abs_diff", whole_types, "pure $U @($T, $T)"},
    {"clz popcount", whole_types, "pure $T @($T)"},
    {"add_sat sub_sat hadd rhadd mul_hi rotate", whole_types, "pure $T @($T, $T)"},
    {"mad_hi mad_sat", whole_types, "pure $T @($T, $T, $T)"},
    {"mul24", "int uint", "pure $T @($T, $T)"},
    {"mad24", "int uint", "pure $T @($T, $T, $T)"},
    {"min max", all_types, "pure $T @($T, $T)"},
    {"min max", all_types, "pure $T @($T, $S)", vector_widths},
    {"clamp bitselect", all_types, "pure $T @($T, $T, $T)"},
    {"clamp", all_types, "pure $T @($T, $S, $S)", vector_widths},
    {"select", all_types, "pure $T @($T, $T, $I)"},
    {"select", all_types, "pure $T @($T, $T, $U)"},
    {"prefetch", all_types, "void @(const global $T*, size_t)"},
    {"atomic_inc atomic_dec", "int uint", "$T @(volatile $A $T*)", "1"},
    {"atomic_add atomic_sub atomic_min atomic_max atomic_and atomic_or atomic_xor", "int uint",
     "$T @(volatile $A $T*, $T)", "1"},
    {"atomic_xchg", "int uint float", "$T @(volatile $A $T*, $T)", "1"},
    {"atomic_cmpxchg", "int uint", "$T @(volatile $A $T*, $T, $T)", "1"},
});

/// How the names of the other functions begin.
constexpr std::array undeclared_builtins{
    "read_image", "write_image", "get_image_", "async_work_", "wait_group_", "atom_",   "fast_",
    "vload_half", "vstore_half", "vloada_",    "vstorea_",    "shuffle",     "upsample"};

using Words = std::set<std::string_view>;

/// Those of comments would only add declarations.
Words words_in(std::string_view source) {
  Words words;
  for (std::string_view line : split(source, '\n')) {
    line = line.substr(0, line.find("//"));
    for (auto at = line.begin(); at != line.end();) {
      const auto first = std::find_if(at, line.end(), is_word_part);
      at = std::find_if_not(first, line.end(), is_word_part);
      // The prelude pastes the names of conversions, but not on a CPU.
      if (!std::string_view(at, line.end()).starts_with("##")) words.emplace(first, at);
    }
  }
  return words;
}

std::string overload(std::string_view form, std::string_view name, std::string_view type,
                     std::string_view width, std::string_view space) {
  const std::string_view whole = type == "float"    ? "int"
                                 : type == "double" ? "long"
                                                    : type.substr(type.starts_with('u') ? 1 : 0);
  const auto part = [&](char letter) -> std::string {
    if (letter == 'A') return std::string(space);
    if (letter == 'N') return std::string(width);
    if (letter == 'S') return std::string(type);
    if (letter == 'B' && width.empty()) return "int";
    return fmt::format("{}{}{}", letter == 'U' ? "u" : "", letter == 'T' ? type : whole, width);
  };
  constexpr std::string_view pure = "pure ";
  const bool is_pure = form.starts_with(pure);
  std::string text =
      is_pure ? "__attribute__((overloadable, const)) " : "__attribute__((overloadable)) ";
  for (std::size_t i = is_pure ? pure.size() : 0; i < form.size(); ++i)
    text += form[i] == '@'   ? std::string(name)
            : form[i] == '$' ? part(form[++i])
                             : std::string{form[i]};
  return text + ";\n";
}

class BuiltinWriter {
 public:
  BuiltinWriter(Words words, bool has_double) : words_(std::move(words)), has_double_(has_double) {}

  std::string write() && {
    for (const BuiltinFamily& family : builtin_families) {
      for (const std::string_view name : split(family.names, ' ')) {
        if (words_.contains(name)) declare(name, family);
      }
    }
    for (const std::string_view width : split("1 2 3 4 8 16", ' ')) {
      if (width != "1") declare_transfers(width);
      for (const std::string_view type : split(all_types, ' ')) declare_conversions(type, width);
    }
    return std::move(text_);
  }

 private:
  void declare(std::string_view name, const BuiltinFamily& family) {
    const bool has_pointer = family.form.find("$A") != std::string_view::npos;
    for (const std::string_view type : split(family.types, ' ')) {
      if (type == "double" && !has_double_) continue;
      for (const std::string_view width : split(family.widths, ' ')) {
        for (const std::string_view space : split(has_pointer ? "global local private" : "", ' '))
          text_ += overload(family.form, name, type, width == "1" ? "" : width, space);
      }
    }
  }

  /// Macros join the stems of these names, and of conversions, with a width or a type.
  void declare_transfers(std::string_view width) {
    const std::string load = fmt::format("vload{}", width);
    const std::string store = fmt::format("vstore{}", width);
    if (words_.contains(load) || words_.contains("vload")) {
      declare(load, {"", all_types, "__attribute__((pure)) $T @(size_t, const $A $S*)", width});
      declare(load,
              {"", all_types, "__attribute__((pure)) $T @(size_t, const constant $S*)", width});
    }
    if (words_.contains(store) || words_.contains("vstore"))
      declare(store, {"", all_types, "void @($T, size_t, $A $S*)", width});
  }

  void declare_conversions(std::string_view type, std::string_view width) {
    if (type == "double" && !has_double_) return;
    const std::string result = fmt::format("{}{}", type, width == "1" ? "" : width);
    const std::string form = fmt::format("pure {} @($T)", result);
    for (const std::string_view mode :
         split(" _rte _rtz _rtp _rtn _sat _sat_rte _sat_rtz _sat_rtp _sat_rtn", ' ')) {
      const std::string name = fmt::format("convert_{}{}", result, mode);
      if (words_.contains(name) || (mode.empty() && words_.contains("convert_")))
        declare(name, {"", all_types, form, width});
    }
  }

  Words words_;
  bool has_double_;
  std::string text_;
};

}  // namespace

std::optional<std::string> declare_builtins(std::string_view source, bool has_double) {
  Words words = words_in(source);
  for (const std::string_view start : undeclared_builtins) {
    const auto word = words.lower_bound(start);
    if (word != words.end() && word->starts_with(start)) return std::nullopt;
  }
  return BuiltinWriter(std::move(words), has_double).write();
}

}  // namespace ndcl::detail
