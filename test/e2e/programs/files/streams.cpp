// C++ streams. One is closed only by its destructor, after main.
#include <fstream>
#include <string>
#include <vector>

static std::ofstream journal("static.dat");

int main()
{
    std::vector<char> block(1 << 20, 'x');
    {
        std::ofstream out("stream.dat");
        for (int i = 0; i < 20000; i++)
            out << i << '\n';
        out.write(block.data(), static_cast<std::streamsize>(block.size()));
    }
    std::ifstream in("stream.dat");
    for (std::string line; std::getline(in, line);)
        journal << line.size() << ' ';
}
