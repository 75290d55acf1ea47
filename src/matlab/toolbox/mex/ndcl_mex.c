// ndcl_mex(NAME, ARGUMENT, ...) calls a function of the engine, and ndcl_mex(SLOT) releases an
// array. This is plain C and needs no library, so that it loads beside any that MATLAB brings.

#include <mex.h>
#include <string.h>

#include "link.h"
#include "objects.h"

#if !MX_HAS_INTERLEAVED_COMPLEX
#error "compile with -R2018a"
#endif

/// In the order of ndcl::DType, whose last two are the complex forms of the two before them.
static const struct {
  mxClassID id;
  const char* name;
  size_t bytes;
} classes[] = {
    {mxLOGICAL_CLASS, "logical", 1}, {mxINT8_CLASS, "int8", 1},     {mxINT16_CLASS, "int16", 2},
    {mxINT32_CLASS, "int32", 4},     {mxINT64_CLASS, "int64", 8},   {mxUINT8_CLASS, "uint8", 1},
    {mxUINT16_CLASS, "uint16", 2},   {mxUINT32_CLASS, "uint32", 4}, {mxUINT64_CLASS, "uint64", 8},
    {mxSINGLE_CLASS, "single", 4},   {mxDOUBLE_CLASS, "double", 8}};
enum { real_types = sizeof classes / sizeof *classes, to_complex = 2 };

static char* utf8_of(const mxArray* text) {
#ifdef HAVE_OCTAVE
  return mxArrayToString(text);
#else
  return mxArrayToUTF8String(text);
#endif
}

static mxArray* call(const char* function, const mxArray* argument) {
  mxArray* result = NULL;
  mexCallMATLAB(1, &result, 1, (mxArray**)&argument, function);
  return result;
}

static struct NdclItem text_item(enum NdclKind kind, const char* text) {
  return (struct NdclItem){.kind = kind, .bytes = text != NULL ? strlen(text) : 0, .data = text};
}

static struct NdclItem array_item(const mxArray* value) {
  if (mxIsSparse(value)) value = call("full", value);
  if (mxIsComplex(value) && !mxIsSingle(value) && !mxIsDouble(value))
    value = call(mxGetElementSize(value) <= 4 ? "single" : "double", value);
  struct NdclItem item = {.kind = ndcl_array, .rank = (uint32_t)mxGetNumberOfDimensions(value)};
  if (item.rank > ndcl_max_rank) return text_item(ndcl_other, "array of more than 16 dimensions");
  const mwSize* const lengths = mxGetDimensions(value);
  for (uint32_t axis = 0; axis < item.rank; ++axis) item.lengths[axis] = lengths[axis];
  for (const mxClassID id = mxGetClassID(value); classes[item.dtype].id != id;) ++item.dtype;
  item.bytes = mxGetNumberOfElements(value) * classes[item.dtype].bytes;
  if (mxIsComplex(value)) {
    item.dtype += to_complex;
    item.bytes *= 2;
  }
  item.data = mxGetData(value);
  return item;
}

static struct NdclItem item_of(const mxArray* value, bool takes_sparse) {
  if (mxIsSparse(value) && !takes_sparse) return text_item(ndcl_other, "sparse matrix");
  if (mxIsChar(value)) return text_item(ndcl_text, utf8_of(value));
  if (mxIsNumeric(value) || mxIsLogical(value)) return array_item(value);
  if (mxIsClass(value, "ndclArray")) {
    return (struct NdclItem){.kind = ndcl_handle,
                             .bytes = sizeof(uint64_t),
                             .data = mxGetData(call("ndcl_handle", value))};
  }
  if (mxIsClass(value, "string")) return text_item(ndcl_text, utf8_of(call("char", value)));
  return text_item(ndcl_other, mxGetClassName(value));
}

static mxArray* new_array(const struct NdclItem* item) {
  mwSize lengths[ndcl_max_rank];
  for (uint32_t axis = 0; axis < item->rank; ++axis) lengths[axis] = item->lengths[axis];
  const bool is_complex = item->dtype >= real_types;
  const uint32_t type = item->dtype - (is_complex ? to_complex : 0);
#ifdef HAVE_OCTAVE
  // Octave copies an array that a MEX function creates, but not one that it has made itself.
  if (!is_complex && item->bytes > 1 << 16) {
    mxArray* given[] = {mxCreateDoubleMatrix(1, item->rank, mxREAL),
                        mxCreateString(classes[type].name)};
    for (uint32_t axis = 0; axis < item->rank; ++axis)
      ((double*)mxGetData(given[0]))[axis] = (double)lengths[axis];
    if (type == 0) return call("false", given[0]);
    mxArray* zeros = NULL;
    mexCallMATLAB(1, &zeros, 2, given, "zeros");
    return zeros;
  }
#endif
  if (type == 0) return mxCreateLogicalArray(item->rank, lengths);
  const mxComplexity complexity = is_complex ? mxCOMPLEX : mxREAL;
  if (item->bytes == 0)
    return mxCreateNumericArray(item->rank, lengths, classes[type].id, complexity);
  // This spares the zeros, and Octave 7 would allocate only half of a complex array.
  mxArray* const array = mxCreateNumericMatrix(0, 0, classes[type].id, complexity);
  mxFree(mxGetData(array));
  mxSetDimensions(array, lengths, item->rank);
  mxSetData(array, mxMalloc(item->bytes));
  return array;
}

/// A reply is acted on once it is whole, since an error or a warning may leave this function.
struct Reply {
  struct NdclHost host;
  struct Part {
    struct Part* next;
    uint32_t kind;
    uint32_t place;
    mxArray* array;
    char* text;
  } * first;
  struct Part** end;
};

static void* add_part(struct NdclHost* host, const struct NdclItem* item) {
  struct Reply* const reply = (struct Reply*)host;
  struct Part* const part = mxMalloc(sizeof *part);
  *part = (struct Part){.kind = item->kind, .place = item->place};
  *reply->end = part;
  reply->end = &part->next;
  if (item->kind == ndcl_array) return mxGetData(part->array = new_array(item));
  if (item->kind == ndcl_handle)
    return mxGetData(part->array = mxCreateNumericMatrix(1, 1, mxUINT64_CLASS, mxREAL));
  return part->text = mxCalloc(item->bytes + 1, 1);
}

/// The interpreter looks for Ctrl-C when it runs a statement.
static void let_interrupt(void) {
  mexEvalString("if true, end");
}

/// By the interpreter's own `warning` or `error`, which add nothing to the text.
static void report(const char* function, char* text) {
  char* const space = strchr(text, ' ');
  *space = '\0';
  mxArray* given[] = {mxCreateString(text), mxCreateString("%s"), mxCreateString(space + 1)};
  mexCallMATLAB(0, NULL, 3, given, function);
}

static void act_on(const struct Part* part, mxArray* outputs[], const mxArray* any_object) {
  if (part->kind == ndcl_array) outputs[part->place] = part->array;
  if (part->kind == ndcl_handle) outputs[part->place] = ndcl_new_object(part->array, any_object);
  if (part->kind == ndcl_text) outputs[part->place] = mxCreateString(part->text);
  if (part->kind == ndcl_printed) mexPrintf("%s", part->text);
  if (part->kind == ndcl_warning) report("warning", part->text);
  if (part->kind == ndcl_error) report("error", part->text);
}

static void close_engine(void) {
  ndcl_free_slots();
  ndcl_unlink();
}

static void open_engine(void) {
  mxArray* places[2];
  mexCallMATLAB(2, places, 0, NULL, "ndcl_engine");
  mexAtExit(close_engine);
  if (!mxIsEmpty(places[0]) && ndcl_load_engine(utf8_of(places[0]))) return;
  const size_t count = mxGetNumberOfElements(places[1]);
  const char** const words = mxCalloc(count + 1, sizeof *words);
  for (size_t i = 0; i < count; ++i) words[i] = utf8_of(mxGetCell(places[1], i));
  if (!ndcl_start_server(words)) mexErrMsgIdAndTxt("ndcl:engine", "cannot start %s", words[0]);
}

#ifdef HAVE_OCTAVE
// Octave looks for this name. Its own `mex` command adds it too.
__attribute__((weak)) const int __mx_has_interleaved_complex__ = 1;
#endif

void mexFunction(int nlhs, mxArray* plhs[], int nrhs, const mxArray* prhs[]) {
  if (nrhs == 1 && mxIsDouble(prhs[0]) && !mxIsEmpty(prhs[0])) {
    ndcl_vacate((size_t)mxGetScalar(prhs[0]));
    return;
  }
  if (nrhs == 0 || !mxIsChar(prhs[0])) mexErrMsgIdAndTxt("ndcl:input", "name a function");
  struct NdclItem* const items = mxMalloc(nrhs * sizeof *items);
  items[0] = item_of(prhs[0], false);
  // An operator's sparse matrix may be far too large to be made full.
  const bool takes_sparse = items[0].bytes >= 4 && memcmp(items[0].data, "ndcl", 4) == 0;
  const mxArray* any_object = NULL;
  for (int i = 1; i < nrhs; ++i) {
    items[i] = item_of(prhs[i], takes_sparse);
    if (items[i].kind == ndcl_handle) any_object = prhs[i];
  }
  if (!ndcl_is_linked()) open_engine();

  const struct NdclRequest request = {nlhs, nrhs, items};
  struct Reply reply = {{add_part, let_interrupt}, NULL, &reply.first};
  const bool is_answered = ndcl_ask(&request, &reply.host);
  // Octave does not free these when the call ends.
  for (int i = 0; i < nrhs; ++i) {
    if (items[i].kind == ndcl_text) mxFree((void*)items[i].data);
  }
  if (!is_answered)
    mexErrMsgIdAndTxt("ndcl:engine", "the process with the device has ended, with its arrays");
  // The outputs come first, so that each handle has an owner by the time of an error.
  for (int is_message = 0; is_message < 2; ++is_message) {
    for (const struct Part* part = reply.first; part != NULL; part = part->next) {
      if ((part->kind >= ndcl_printed) == is_message) act_on(part, plhs, any_object);
    }
  }
}
