// Throws through a function and out of it, with vector code and the standard library on the way.
#include <algorithm>
#include <cmath>
#include <iostream>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

namespace shop {
__attribute__((noipa)) int price(const std::map<std::string, int> &prices, int item) { return prices.at(std::to_string(item)); }
__attribute__((noipa)) void close() { std::cout << "closed " << std::sqrt(2.0L) << '\n'; }
} // namespace shop

int main() {
  std::map<std::string, int> prices;
  std::vector<int> order(500), table(500);
  for (int i = 0; i < 500; i++) order[i] = i * 7919 % 500, prices[std::to_string(i % 40 * 2)] = i;
  for (int i = 0; i < 500; i++) table[i] = order[order[i]] + i;
  std::sort(table.begin(), table.end());
  for (int item = 1; item < 6; item++) try {
      std::cout << shop::price(prices, item) + table[item] << '\n';
    } catch (const std::out_of_range &) {
      shop::close();
    }
}
