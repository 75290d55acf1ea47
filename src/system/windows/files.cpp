#include "system/files.hpp"

#include "system/windows/win32.hpp"

#include <aclapi.h>
#include <fcntl.h>
#include <io.h>

#include <algorithm>
#include <cstring>
#include <random>
#include <utility>
#include <vector>

#include "ndcl/core/path.hpp"
#include "system/machine.hpp"

namespace ndcl::system {
namespace fs = std::filesystem;
namespace {

constexpr DWORD with_everyone = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
constexpr std::size_t longest_transfer = std::size_t{1} << 30;

/// Virus scanners and indexers open a new file for a moment, so a refusal is tried again.
constexpr int patience = 100;
constexpr DWORD pause_milliseconds = 10;

using Handle = std::unique_ptr<void, decltype(&CloseHandle)>;

HANDLE as_handle(std::intptr_t handle) {
  return reinterpret_cast<HANDLE>(handle);
}

void check(BOOL has_worked) {
  if (has_worked == FALSE) throw std::system_error(last_error());
}

/// In the form that may be longer than 260 characters.
std::wstring name_of(const fs::path& path) {
  const std::wstring name = text_from([&](wchar_t* text, DWORD room) {
    return GetFullPathNameW(path.c_str(), room, text, nullptr);
  });
  if (name.size() < MAX_PATH || name.starts_with(LR"(\\?\)")) return name;
  return name.starts_with(LR"(\\)") ? LR"(\\?\UNC)" + name.substr(1) : LR"(\\?\)" + name;
}

/// Null if it fails.
Handle open(const fs::path& path, DWORD access, DWORD creation = OPEN_EXISTING, DWORD flags = 0,
            DWORD sharing = with_everyone) {
  HANDLE const file =
      CreateFileW(name_of(path).c_str(), access, sharing, nullptr, creation, flags, nullptr);
  return {file == INVALID_HANDLE_VALUE ? nullptr : file, CloseHandle};
}

std::intptr_t released(Handle file) {
  check(file != nullptr ? TRUE : FALSE);
  return reinterpret_cast<std::intptr_t>(file.release());
}

/// Takes ReadFile or WriteFile.
template <class Byte>
std::size_t transfer(auto call, std::intptr_t handle, std::size_t offset, std::span<Byte> bytes) {
  std::size_t done = 0;
  for (DWORD count = 1; done < bytes.size() && count > 0; done += count) {
    OVERLAPPED place{};
    place.Offset = static_cast<DWORD>(offset + done);
    place.OffsetHigh = static_cast<DWORD>((offset + done) >> 32);
    const auto wanted = static_cast<DWORD>(std::min(bytes.size() - done, longest_transfer));
    const BOOL has_worked = call(as_handle(handle), &bytes[done], wanted, &count, &place);
    if (has_worked == FALSE && GetLastError() == ERROR_HANDLE_EOF) break;
    check(has_worked);
  }
  return done;
}

bool are_of_one_file(HANDLE first, HANDLE second) {
  BY_HANDLE_FILE_INFORMATION one{};
  BY_HANDLE_FILE_INFORMATION other{};
  return GetFileType(second) == FILE_TYPE_DISK && GetFileInformationByHandle(first, &one) != 0 &&
         GetFileInformationByHandle(second, &other) != 0 &&
         one.dwVolumeSerialNumber == other.dwVolumeSerialNumber &&
         one.nFileIndexHigh == other.nFileIndexHigh && one.nFileIndexLow == other.nFileIndexLow;
}

fs::path random_name_in(const fs::path& folder, const char* extension) {
  std::random_device entropy;
  return folder / (".ndcl-" + std::to_string(entropy()) + std::to_string(entropy()) + extension);
}

bool move(const fs::path& from, const fs::path& to) {
  return MoveFileExW(name_of(from).c_str(), name_of(to).c_str(), MOVEFILE_REPLACE_EXISTING) != 0;
}

/// NTFS can do it in one step, since Windows 10.
bool move_over_open_file(const fs::path& from, const fs::path& to) {
  constexpr auto rename_with_flags = static_cast<FILE_INFO_BY_HANDLE_CLASS>(22);
  constexpr DWORD replace_as_posix_does = 3;
  const std::wstring name = name_of(to);
  std::vector<char> room(sizeof(FILE_RENAME_INFO) + name.size() * sizeof(wchar_t));
  auto* const request = reinterpret_cast<FILE_RENAME_INFO*>(room.data());
  std::memcpy(request, &replace_as_posix_does, sizeof(DWORD));
  request->FileNameLength = static_cast<DWORD>(name.size() * sizeof(wchar_t));
  std::memcpy(request->FileName, name.data(), request->FileNameLength);
  const Handle file = open(from, DELETE);
  return file && SetFileInformationByHandle(file.get(), rename_with_flags, request,
                                            static_cast<DWORD>(room.size())) != 0;
}

/// Other file systems let an open file be renamed, and remove it once it is closed.
bool move_after_open_file(const fs::path& from, const fs::path& to) {
  std::error_code absent;
  const fs::path aside = random_name_in(to.parent_path(), ".old");
  if (!is_regular_file(to, absent) || !move(to, aside)) return false;
  const bool has_moved = move(from, to);
  has_moved ? DeleteFileW(name_of(aside).c_str()) != 0 : move(aside, to);
  return has_moved;
}

}  // namespace

// A new file has the permissions of its folder, so a private one has to wait for `copy_access`.
File::File(const fs::path& path, Use use)
    : handle_(released(open(path, use == Use::read ? GENERIC_READ : GENERIC_WRITE,
                            use == Use::read || use == Use::write ? OPEN_EXISTING : CREATE_NEW))) {}

File::File()
    : handle_(released(open(random_name_in(fs::temp_directory_path(), ".txt"),
                            GENERIC_READ | GENERIC_WRITE, CREATE_NEW,
                            FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE))) {}

File::~File() {
  if (handle_ != -1) CloseHandle(as_handle(handle_));
}

std::size_t File::size() const {
  LARGE_INTEGER bytes{};
  GetFileSizeEx(as_handle(handle_), &bytes);
  return bytes.QuadPart;
}

std::size_t File::read_at(std::size_t offset, std::span<std::byte> into) const {
  return transfer(ReadFile, handle_, offset, into);
}

void File::write_at(std::size_t offset, std::span<const std::byte> bytes) const {
  if (transfer(WriteFile, handle_, offset, bytes) < bytes.size())
    throw std::system_error(std::make_error_code(std::errc::no_space_on_device));
}

void File::reserve(std::size_t offset, std::size_t bytes) const {
  if (offset + bytes <= size()) return;
  FILE_END_OF_FILE_INFO end{};
  end.EndOfFile.QuadPart = static_cast<LONGLONG>(offset + bytes);
  check(SetFileInformationByHandle(as_handle(handle_), FileEndOfFileInfo, &end, sizeof(end)));
}

void File::clear() const {
  FILE_END_OF_FILE_INFO end{};
  check(SetFileInformationByHandle(as_handle(handle_), FileEndOfFileInfo, &end, sizeof(end)));
}

void File::sync() const {
  const BOOL has_worked = FlushFileBuffers(as_handle(handle_));
  if (GetLastError() != ERROR_INVALID_FUNCTION) check(has_worked);
}

void File::close() {
  if (handle_ != -1) check(CloseHandle(as_handle(std::exchange(handle_, -1))));
}

// It is shared with nobody, and goes with its handle even if the process is killed.
LockFile::LockFile(fs::path path) : path_(std::move(path)) {
  for (int refusals = 0;; Sleep(pause_milliseconds)) {
    Handle file = open(path_, GENERIC_WRITE, OPEN_ALWAYS, FILE_FLAG_DELETE_ON_CLOSE, 0);
    const DWORD error = file ? ERROR_SUCCESS : GetLastError();
    // Access is also denied while the holder before removes it.
    const bool is_removed = error == ERROR_ACCESS_DENIED || error == ERROR_DELETE_PENDING;
    refusals = is_removed ? refusals + 1 : 0;
    if (error == ERROR_SHARING_VIOLATION || (is_removed && refusals < patience)) continue;
    handle_ = released(std::move(file));
    return;
  }
}

LockFile::~LockFile() {
  CloseHandle(as_handle(handle_));
}

FileVersion version_of(const fs::path& path) {
  BY_HANDLE_FILE_INFORMATION about{};
  const Handle file = open(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
  if (!file || GetFileInformationByHandle(file.get(), &about) == 0) return {};
  const auto joined = [](std::uint64_t high, DWORD low) {
    return static_cast<std::int64_t>(high << 32 | low);
  };
  return {joined(about.nFileIndexHigh, about.nFileIndexLow),
          joined(about.nFileSizeHigh, about.nFileSizeLow),
          joined(about.ftLastWriteTime.dwHighDateTime, about.ftLastWriteTime.dwLowDateTime)};
}

std::error_code rename(const fs::path& from, const fs::path& to) {
  for (int attempt = 0; !move(from, to); ++attempt, Sleep(pause_milliseconds)) {
    const DWORD cause = GetLastError();
    const std::error_code error = last_error();
    if (attempt == patience || (cause != ERROR_ACCESS_DENIED && cause != ERROR_SHARING_VIOLATION))
      return error;
    if (move_over_open_file(from, to) || move_after_open_file(from, to)) break;
  }
  return {};
}

// MinGW's std::filesystem knows no links.
fs::path link_target(const fs::path& path) {
  const DWORD attributes = GetFileAttributesW(name_of(path).c_str());
  const Handle file = open(path, FILE_READ_ATTRIBUTES);
  if (!file || (attributes & FILE_ATTRIBUTE_REPARSE_POINT) == 0) return path;
  const std::wstring name = text_from([&](wchar_t* text, DWORD room) {
    return GetFinalPathNameByHandleW(file.get(), text, room, FILE_NAME_NORMALIZED);
  });
  if (name.starts_with(LR"(\\?\UNC\)")) return L'\\' + name.substr(7);
  return name.empty() ? path : fs::path(name.substr(4));
}

bool is_write_protected(const fs::path& path) {
  const DWORD attributes = GetFileAttributesW(name_of(path).c_str());
  if (attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_READONLY) != 0)
    return true;
  return !open(path, FILE_WRITE_DATA) && GetLastError() == ERROR_ACCESS_DENIED;
}

// Whoever may replace a file may write it, so an unfinished one needs nothing more.
void copy_access(const fs::path& model, const fs::path& path, bool /*is_unfinished*/) {
  PACL list = nullptr;
  PSECURITY_DESCRIPTOR security = nullptr;
  if (GetNamedSecurityInfoW(name_of(model).c_str(), SE_FILE_OBJECT, DACL_SECURITY_INFORMATION,
                            nullptr, nullptr, &list, nullptr, &security) != ERROR_SUCCESS)
    return;
  SECURITY_DESCRIPTOR_CONTROL control = 0;
  DWORD revision = 0;
  GetSecurityDescriptorControl(security, &control, &revision);
  const DWORD inheritance = (control & SE_DACL_PROTECTED) != 0
                                ? PROTECTED_DACL_SECURITY_INFORMATION
                                : UNPROTECTED_DACL_SECURITY_INFORMATION;
  SetNamedSecurityInfoW(name_of(path).data(), SE_FILE_OBJECT,
                        DACL_SECURITY_INFORMATION | inheritance, nullptr, nullptr, list, nullptr);
  LocalFree(security);
}

Stream open_stream(const fs::path& path) {
  Handle file = open(path, GENERIC_READ);
  return {file ? _fdopen(_open_osfhandle(released(std::move(file)), 0), "rb") : nullptr,
          [](std::FILE* stream) { std::fclose(stream); }};
}

// The C library shares no file for deletion, and Windows cannot add that to a handle.
void share_descriptor(int descriptor, const fs::path& path) {
  Handle shared = open(path, GENERIC_READ);
  // A library with a C runtime of its own means another file by that number.
  if (!shared || !are_of_one_file(shared.get(), as_handle(_get_osfhandle(descriptor)))) return;
  const int replacement = _open_osfhandle(released(std::move(shared)), _O_BINARY);
  _lseeki64(replacement, _telli64(descriptor), SEEK_SET);
  _dup2(replacement, descriptor);
  _close(replacement);
}

void remove_at_any_cost(const fs::path& path) {
  if (DeleteFileW(name_of(path).c_str()) != 0) return;
  // Handles are small multiples of four.
  const Handle file = open(path, FILE_READ_ATTRIBUTES);
  for (std::intptr_t handle = 4; file && handle < 1 << 16; handle += 4) {
    if (as_handle(handle) != file.get() && are_of_one_file(file.get(), as_handle(handle)))
      CloseHandle(as_handle(handle));
  }
  DeleteFileW(name_of(path).c_str());
}

std::optional<std::size_t> room_in(const fs::path& folder) {
  ULARGE_INTEGER bytes{};
  if (GetDiskFreeSpaceExW((name_of(folder) + L'\\').c_str(), &bytes, nullptr, nullptr) == 0)
    return std::nullopt;
  return bytes.QuadPart;
}

bool forbids_programs(fs::path /*folder*/) {
  return false;
}

bool is_whole_library(std::string_view bytes) {
  return !bytes.empty();
}

fs::path home_folder() {
  return path_of(environment("USERPROFILE"));
}

fs::path cache_folder() {
  return path_of(environment("LOCALAPPDATA"));
}

fs::path settings_folder() {
  return path_of(environment("APPDATA"));
}

// Each user has temporary files of their own, in the profile. A service has a folder that is
// shared.
fs::path private_folder() {
  std::error_code error;
  const fs::path own = cache_folder() / "Temp" / "ndcl";
  return cache_folder().empty() || (create_directories(own, error), error) ? fs::path() : own;
}

char list_separator() {
  return ';';
}

}  // namespace ndcl::system
