#include "arrays.hpp"

#include <algorithm>
#include <array>
#include <complex>
#include <vector>

namespace ndcl::matlab {
namespace {

#if MX_HAS_INTERLEAVED_COMPLEX
constexpr bool is_interleaved = true;
void* imaginary_parts(const mxArray* /*value*/) {
  return nullptr;
}
#else
constexpr bool is_interleaved = false;
void* imaginary_parts(const mxArray* value) {
  return mxGetImagData(value);
}
#endif

/// In the order of DType.
constexpr std::array classes{mxLOGICAL_CLASS, mxINT8_CLASS,   mxINT16_CLASS,  mxINT32_CLASS,
                             mxINT64_CLASS,   mxUINT8_CLASS,  mxUINT16_CLASS, mxUINT32_CLASS,
                             mxUINT64_CLASS,  mxSINGLE_CLASS, mxDOUBLE_CLASS};

mxArray* call(const char* function, std::vector<mxArray*> arguments) {
  mxArray* result = nullptr;
  if (mexCallMATLABWithTrap(1, &result, static_cast<int>(arguments.size()), arguments.data(),
                            function) != nullptr)
    throw InputError(std::string(function) + " failed; there may be too little memory");
  return result;
}

mxArray* converted(const char* function, const mxArray* value) {
  return call(function, {const_cast<mxArray*>(value)});
}

template <class Real>
NDArray joined(const Shape& shape, const mxArray* value) {
  using Complex = std::complex<Real>;
  if (is_interleaved) return NDArray::borrow(shape, static_cast<const Complex*>(mxGetData(value)));
  NDArray array(shape, dtype_of<Complex>);
  const auto* const real = static_cast<const Real*>(mxGetData(value));
  std::transform(real, real + shape.count(), static_cast<const Real*>(imaginary_parts(value)),
                 array.overwrite<Complex>().begin(),
                 [](Real re, Real im) { return Complex(re, im); });
  return array;
}

template <class Real>
void split(const NDArray& values, const mxArray* array) {
  const auto all = values.read<std::complex<Real>>();
  std::ranges::transform(all, static_cast<Real*>(mxGetData(array)),
                         [](auto z) { return z.real(); });
  std::ranges::transform(all, static_cast<Real*>(imaginary_parts(array)),
                         [](auto z) { return z.imag(); });
}

mxArray* create(const ArraySpec& spec) {
  std::vector<mwSize> lengths(std::max<std::size_t>(2, spec.shape.rank()), 1);
  std::ranges::copy(spec.shape, lengths.begin());
  const auto rank = static_cast<mwSize>(lengths.size());
#ifdef HAVE_OCTAVE
  // Octave copies an array that a MEX function creates, but not one that it has made itself.
  if (!is_complex(spec.dtype) && spec.shape.count() > 1) {
    mxArray* const size = mxCreateDoubleMatrix(1, rank, mxREAL);
    std::ranges::copy(lengths, static_cast<double*>(mxGetData(size)));
    const std::string type = spec.dtype == DType::float32   ? "single"
                             : spec.dtype == DType::float64 ? "double"
                                                            : std::string(name_of(spec.dtype));
    return spec.dtype == DType::boolean ? call("false", {size})
                                        : call("zeros", {size, mxCreateString(type.c_str())});
  }
#endif
  if (spec.dtype == DType::boolean) return mxCreateLogicalArray(rank, lengths.data());
  const mxClassID type = classes.at(static_cast<std::size_t>(real_of(spec.dtype)));
  const mxComplexity complexity = is_complex(spec.dtype) ? mxCOMPLEX : mxREAL;
  if (spec.bytes() == 0 || (is_complex(spec.dtype) && !is_interleaved))
    return mxCreateNumericArray(rank, lengths.data(), type, complexity);
  // This spares the zeros, and Octave 7 would allocate only half of an interleaved array.
  mxArray* const array = mxCreateNumericMatrix(0, 0, type, complexity);
  mxSetDimensions(array, lengths.data(), rank);
  mxSetData(array, mxMalloc(spec.bytes()));
  return array;
}

}  // namespace

bool is_text(const mxArray* value) {
  return mxIsChar(value) || mxIsClass(value, "string");
}

std::string text_of(const mxArray* value) {
  char* const letters = mxArrayToString(mxIsChar(value) ? value : converted("char", value));
  std::string text = letters != nullptr ? letters : "";
  mxFree(letters);
  return text;
}

NDArray array_of(const mxArray* value, const std::string& role) {
  if (!mxIsNumeric(value) && !mxIsLogical(value))
    throw InputError(role + " must be a numeric or logical array, not a " + mxGetClassName(value));
  if (mxIsSparse(value)) value = converted("full", value);
  if (mxIsComplex(value) && !mxIsSingle(value) && !mxIsDouble(value))
    value =
        converted(mxGetElementSize(value) <= (is_interleaved ? 4 : 2) ? "single" : "double", value);

  const mwSize* const lengths = mxGetDimensions(value);
  const Shape shape(std::vector<std::size_t>(lengths, lengths + mxGetNumberOfDimensions(value)));
  if (mxIsComplex(value))
    return mxIsSingle(value) ? joined<float>(shape, value) : joined<double>(shape, value);
  const auto dtype =
      static_cast<DType>(std::ranges::find(classes, mxGetClassID(value)) - classes.begin());
  return dispatch(dtype, [&]<class T>(T /*unused*/) {
    return NDArray::borrow(shape, static_cast<const T*>(mxGetData(value)));
  });
}

Result::Result(const ArraySpec& spec) : spec_(spec), array_(create(spec)) {}

NDArray Result::target() const {
  if (is_complex(spec_.dtype) && !is_interleaved) return NDArray(spec_);
  return dispatch(spec_.dtype, [&]<class T>(T /*unused*/) {
    return NDArray::borrow(spec_.shape, static_cast<T*>(mxGetData(array_)));
  });
}

mxArray* Result::finish(const NDArray& values) const {
  if (!is_complex(spec_.dtype) || is_interleaved) {
    static_cast<void>(values.read<std::byte>());
  } else if (spec_.dtype == DType::complex64) {
    split<float>(values, array_);
  } else {
    split<double>(values, array_);
  }
  return array_;
}

}  // namespace ndcl::matlab
