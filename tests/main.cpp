/// In support/session.cpp.
int run_tests(int count, char** words);

int main(int count, char** words) {
  return run_tests(count, words);
}
