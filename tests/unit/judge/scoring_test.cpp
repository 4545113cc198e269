#include <gtest/gtest.h>

#include <cmath>

#include "judge/execution/assessment.hpp"
#include "judge/grading/task_result.hpp"

namespace warpgrade::judge {
namespace {

using Kind = FindingKind;

class Scoring : public testing::Test {
 protected:
  Scoring() {
    for (CaseResult& each : result_.cases) each.finished = true;
    result_.runtimes[0] = {.runtime = Runtime{.ms = 1, .reference_ms = 1}};
  }

  Task task_{.cases = {{.points = 2}, {.points = 6}, {.points = 2, .hidden = true}},
             .timed = {{.points = 5}},
             .public_points = 8,
             .hidden_points = 2};
  TaskResult result_{task_};
};

TEST_F(Scoring, ScalesRuntimePointsByTheShareEarned) {
  EXPECT_EQ(score_task(result_, true).points, 15);
  result_.cases[0].findings = {{.kind = Kind::mismatch}};
  EXPECT_DOUBLE_EQ(score_task(result_, true).points, 8 + 5 * 0.8);
}

TEST_F(Scoring, KeepsHiddenResultsOutOfTheStudentsScore) {
  result_.cases[2].findings = {{.kind = Kind::crash}};
  const Score shown = score_task(result_, false);
  EXPECT_EQ(std::tuple(shown.verdict, shown.points, shown.hidden_points), std::tuple(Verdict::passed, 13, 2));
  EXPECT_EQ(score_task(result_, true).verdict, Verdict::runtime_error);
}

TEST_F(Scoring, ABrokenRuleCostsAllThoughAnotherVerdictComesFirst) {
  result_.cases[1].findings = {{.kind = Kind::host_compute}};
  result_.cases[2].finished = false;
  EXPECT_EQ(score_task(result_, true).verdict, Verdict::rule_violation);
  result_.cases[0].findings = {{.kind = Kind::mismatch}};
  const Score score = score_task(result_, true);
  EXPECT_EQ(std::tuple(score.verdict, score.points, score.open_points),
            std::tuple(Verdict::wrong_answer, 0, 0));
}

TEST_F(Scoring, LeavesOpenAllThatAnUngradedCaseCouldEarn) {
  result_.cases[1].findings = {{.kind = Kind::unsupported}, {.kind = Kind::crash}};
  const Score score = score_task(result_, true);
  EXPECT_EQ(score.verdict, Verdict::not_graded);
  EXPECT_DOUBLE_EQ(score.points + score.open_points, 15);
}

TEST_F(Scoring, APolicyTakesSharesInPlaceOfAll) {
  task_.policy = {.rule_cost = 0.25, .share_with_finding = 0.5};
  result_.cases[0].tolerated = {{.kind = Kind::race}};
  EXPECT_DOUBLE_EQ(score_task(result_, true).points, 9 + 5 * 0.9);
  result_.runtimes[0].tolerated = {{.kind = Kind::performance}};
  const Score score = score_task(result_, true);
  EXPECT_DOUBLE_EQ(score.points, 0.75 * (9 + 5 * 0.9));
  EXPECT_EQ(score.verdict, Verdict::runtime_error);
  result_.cases[0].findings = {{.kind = Kind::mismatch}};
  EXPECT_EQ(score_task(result_, true).cases[0].points, 0);
}

TEST(Verdicts, FollowTheirOrder) {
  const std::pair<Kind, Verdict> rising[] = {{Kind::missing_instruction, Verdict::rule_violation},
                                             {Kind::unwritten_output, Verdict::wrong_answer},
                                             {Kind::timeout, Verdict::timeout},
                                             {Kind::race, Verdict::runtime_error},
                                             {Kind::compile, Verdict::compile_error},
                                             {Kind::forbidden_library, Verdict::rule_violation}};
  std::vector<Finding> findings{{.kind = Kind::crash, .severity = Severity::advice}};
  EXPECT_EQ(verdict_of(findings), Verdict::passed);
  for (const auto& [kind, verdict] : rising) {
    findings.push_back({.kind = kind});
    EXPECT_EQ(verdict_of(findings), verdict);
  }
}

TEST(Verdicts, AnUninitialisedReadCountsOnlyWhenTheResultIsSpoilt) {
  std::vector<Finding> findings{{.kind = Kind::uninitialized_read, .severity = Severity::advice}};
  settle_severities(findings, true, false, {});
  EXPECT_EQ(verdict_of(findings), Verdict::passed);
  settle_severities(findings, true, true, {});
  EXPECT_EQ(verdict_of(findings), Verdict::runtime_error);
}

TEST(Verdicts, ACallWithoutAResultNeverPasses) {
  std::vector<Finding> findings{{.kind = Kind::crash}};
  settle_severities(findings, false, false, {Kind::crash});
  EXPECT_EQ(verdict_of(findings), Verdict::wrong_answer);
}

TEST(Curve, HasAFlatBandAndNoCliff) {
  const Curve curve{1.2, 20};
  EXPECT_EQ(curve.share_at(0.5), 1);
  EXPECT_EQ(curve.share_at(1.2), 1);
  EXPECT_NEAR(curve.share_at(std::sqrt(1.2 * 20)), 0.5, 1e-12);
  EXPECT_EQ(curve.share_at(20), 0);
  for (int step = 0; step < 200; ++step) {
    const double ratio = std::pow(1.02, step);
    EXPECT_NEAR(curve.share_at(ratio) - curve.share_at(ratio * 1.02), 0.004, 0.004);
  }
}

}  // namespace
}  // namespace warpgrade::judge
