// Answers as ../langid does, with CLD2. The score is 1 if CLD2 calls its answer reliable.
#include <cstdio>
#include <fstream>
#include <string>

#include <cld2/public/compact_lang_det.h>

int main(int, char** argv) {
  std::ifstream in(argv[1]);
  for (std::string line; std::getline(in, line);) {
    std::string text = line.substr(line.find('\t') + 1);
    CLD2::Language languages[3];
    int percents[3], bytes;
    bool reliable;
    CLD2::Language found = CLD2::ExtDetectLanguageSummary(text.data(), text.size(), true, languages, percents, &bytes, &reliable);
    std::printf("\"%s\" %d false\n", CLD2::LanguageCode(found), reliable);
  }
}
