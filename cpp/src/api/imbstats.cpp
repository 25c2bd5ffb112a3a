#include "imbstats/imbstats.hpp"

#include "api/rows.hpp"

namespace imbstats {
namespace {

double one(const Task& task, int value, const Table& table, double parameter = kUnusedParameter) {
  const Row row{double(table.tp),    double(table.n_pos), double(table.tn),
                double(table.n_neg), parameter,           kUnusedParameter};
  return solve_row(task, row)[value];
}

void many(const Task& task, int value, const Table* tables, std::size_t count, double* out,
          int workers, double parameter = kUnusedParameter) {
  if (workers < 0) throw std::invalid_argument("workers must not be negative");
  if (count == 0) return;
  Batch(task, workers).run(columns_of_rows(&tables->tp, parameter), count, {{value, out, 1}});
}

}  // namespace

double pvalue(const Table& table, const TestOptions& options) {
  return one(test_task(options), kPlain, table, options.chance);
}

double log_pvalue(const Table& table, const TestOptions& options) {
  return one(test_task(options), kLogarithm, table, options.chance);
}

double posterior_pvalue(const Table& table) { return one({Kind::posterior}, kPlain, table); }

double log_posterior_pvalue(const Table& table) {
  return one({Kind::posterior}, kLogarithm, table);
}

double lower_bound(const Table& table, double confidence_level) {
  return one({Kind::interval}, kPlain, table, confidence_level);
}

void pvalue(const Table* tables, std::size_t count, double* out, const TestOptions& options,
            int workers) {
  many(test_task(options), kPlain, tables, count, out, workers, options.chance);
}

void log_pvalue(const Table* tables, std::size_t count, double* out, const TestOptions& options,
                int workers) {
  many(test_task(options), kLogarithm, tables, count, out, workers, options.chance);
}

void posterior_pvalue(const Table* tables, std::size_t count, double* out, int workers) {
  many({Kind::posterior}, kPlain, tables, count, out, workers);
}

void log_posterior_pvalue(const Table* tables, std::size_t count, double* out, int workers) {
  many({Kind::posterior}, kLogarithm, tables, count, out, workers);
}

void lower_bound(const Table* tables, std::size_t count, double* out, double confidence_level,
                 int workers) {
  many({Kind::interval}, kPlain, tables, count, out, workers, confidence_level);
}

}  // namespace imbstats
