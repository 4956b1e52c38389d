// Compiled, never run. The comments are as in loop_shapes.c.
#include <stdexcept>
#include <vector>

void use(double value);

extern "C" void shape_ranges(std::vector<std::vector<double>> &rows, const std::vector<double> &weights)
{
    for (auto &row : rows)                          // loop rows
        for (double &value : row)                   // loop rows/values
            value *= 1.5;                           // in rows/values
    for (std::size_t i = 0; i < rows.size(); i++) { // loop checked
        try {
            use(weights.at(i) * 3); // in checked
        } catch (const std::out_of_range &) {
            use(0);
        }
    }
}
