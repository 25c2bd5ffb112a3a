#include "imbstats/imbstats.hpp"

#include "batch/batch.hpp"

namespace imbstats {
namespace {

constexpr int kPlain = 0, kLogarithm = 1;  // Positions among a task's values.

Task task_of(const TestOptions& options) {
  return {Kind::test, options.alternative, static_cast<Ranking>(options.ordering)};
}

double one(const Task& task, int value, const Table& table, double parameter = 0.5) {
  const Row row{double(table.tp),    double(table.n_pos), double(table.tn),
                double(table.n_neg), parameter,           0.5};
  return solve_row(task, row)[value];
}

void many(const Task& task, int value, const Table* tables, std::size_t count, double* out,
          int workers, double parameter = 0.5) {
  if (workers < 0) throw std::invalid_argument("workers must not be negative");
  if (count == 0) return;
  const auto counts = [](const std::int64_t& first) { return Column{&first, sizeof(Table), true}; };
  const double half = 0.5;
  const Columns columns{counts(tables->tp),           counts(tables->n_pos),
                        counts(tables->tn),           counts(tables->n_neg),
                        Column{&parameter, 0, false}, Column{&half, 0, false}};
  Batch(task, workers).run(columns, count, {{value, out, 1}});
}

}  // namespace

double pvalue(const Table& table, const TestOptions& options) {
  return one(task_of(options), kPlain, table, options.chance);
}

double log_pvalue(const Table& table, const TestOptions& options) {
  return one(task_of(options), kLogarithm, table, options.chance);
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
  many(task_of(options), kPlain, tables, count, out, workers, options.chance);
}

void log_pvalue(const Table* tables, std::size_t count, double* out, const TestOptions& options,
                int workers) {
  many(task_of(options), kLogarithm, tables, count, out, workers, options.chance);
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
