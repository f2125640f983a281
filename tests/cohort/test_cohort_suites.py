import numpy as np
import pandas as pd
import pytest
from scipy import stats

from cnseg.cohort.association_evaluator import AssociationEvaluator
from cnseg.cohort.association_suite import AssociationSuite
from cnseg.cohort.replicates_evaluator import ReplicatesEvaluator
from cnseg.cohort.replicates_suite import ReplicatesSuite
from cnseg.engine.pipeline import Pipeline
from cnseg.plugin.evaluation import Trial


def trial_of(suite, method="cbs", seed=0):
    pipeline = Pipeline.build(method, "none")
    replicate = suite.simulate(0, np.random.default_rng(seed))
    return Trial(replicate, list(map(pipeline.fit, replicate.samples)), 0, pipeline.fit, seed)


def test_differential_probes_are_those_where_the_templates_differ():
    suite = AssociationSuite(penetrance=1, purity=0.5)
    replicate = suite.simulate(0, np.random.default_rng(0))
    truths, classes = np.array(replicate.truths), replicate.extras["class"]
    assert truths.shape == (20, 500)
    (first,), (second,) = (np.unique(truths[classes == c], axis=0) for c in (0, 1))
    assert (replicate.extras["differential"] == (first != second)).all()


def test_a_sample_carries_seven_tenths_of_its_templates_alterations():
    replicate = AssociationSuite(samples=400).simulate(0, np.random.default_rng(0))
    carried = (np.array(replicate.truths)[replicate.extras["class"] == 1] != 0).mean(axis=0)
    assert carried[carried > 0].mean() == pytest.approx(0.7, abs=0.04)


def test_the_area_under_the_curve_is_the_rank_sum_statistic():
    trial = trial_of(AssociationSuite())
    values = np.array([sample.values for sample in trial.replicate.samples])
    cases, differential = (trial.replicate.extras[key] == 1 for key in ("class", "differential"))
    sizes = np.abs(stats.ttest_ind(values[cases], values[~cases])[0])
    wins = stats.mannwhitneyu(sizes[differential], sizes[~differential])[0]
    area = AssociationEvaluator().unsegmented(trial.replicate, trial.rng)["segments_auc"]
    assert area == pytest.approx(wins / differential.sum() / (~differential).sum())


def test_segmenting_gives_more_power_than_testing_probes():
    evaluator = AssociationEvaluator(permutations=40)
    trials = [trial_of(AssociationSuite(), seed=seed) for seed in range(4)]
    segmented = pd.DataFrame(map(evaluator.evaluate, trials)).mean()
    raw = pd.DataFrame(evaluator.unsegmented(t.replicate, t.rng) for t in trials).mean()
    for test in ("segments", "statistic"):
        assert segmented[f"{test}_sensitivity"] > raw[f"{test}_sensitivity"] + 0.2
        assert segmented[f"{test}_roc@fpr=0.05"] > raw[f"{test}_roc@fpr=0.05"]
        assert segmented[f"{test}_specificity"] > 0.95


def test_the_filter_removes_self_self_calls_and_raises_concordance():
    scores = ReplicatesEvaluator().evaluate(trial_of(ReplicatesSuite(), "lrs"))
    assert scores["self_self_calls"] > scores["self_self_calls_filtered"]
    assert 0.5 < scores["concordance"] < scores["concordance_filtered"] <= 1


def test_each_evaluator_passes_over_other_suites():
    assert ReplicatesEvaluator().evaluate(trial_of(AssociationSuite(samples=6))) == {}
    assert AssociationEvaluator().evaluate(trial_of(ReplicatesSuite(probes=50))) == {}
