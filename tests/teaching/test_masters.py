"""Each bundled master: full marks for right answers, none for a blank, part for a typical error."""

import copy
import functools
import re
import warnings

import pytest

pytest.importorskip("nbgrader")

from bandits.teaching import cells, grading, masters, planning, release, sandbox  # noqa: E402
from tests.mutation import cpu_limit, mutants, needs_timer  # noqa: E402

pytestmark = pytest.mark.slow

SEEDS = range(6)

# Changes to the model solution, as (question, old text, new text).
TYPICAL_MISTAKES = {
    "hw1_ledger": [
        ("q1_net_regret", "max(worth)", "max(worth[a] for a in served)"),
        ("q2_seat_guests", "if newcomers == 0", "if False"),
        ("q3_recover_scores", "(count + 1) *", "(len(scores) + 1) *"),
    ],
    "hw2_exploring": [
        ("q1_neglected_first", "bandits.argmax(-ledger.counts, rng)", "ledger.counts.argmin()"),
        ("q1_neglected_first", "rng.random()", "np.random.random()"),
        ("q2_wrong_commit", "math.comb(m, k) * ", ""),
        ("q3_optimism", "// (rival - reward) + 1", "/ -(reward - rival) // -1 * -1"),
    ],
    "hw3_confidence": [
        ("q1_bias_column", "(high - low)", "high"),
        ("q2_open_ucb", "-math.inf", "0"),
        ("q2_open_ucb", " if n else math.inf", ""),
        ("q2_open_ucb", "ledger.t", "ledger.t - 1"),
        ("q3_order_ahead", "np.argmax(totals)", "len(totals) - 1 - np.argmax(totals[::-1])"),
        ("q2_open_ucb", "c * math.sqrt(", "math.sqrt(c * "),
        ("q3_order_ahead", "pencilled.sum()", "sum(counts)"),
    ],
    "hw4_posteriors": [
        ("q1_prior_from", "weight > 0", "True"),
        (
            "q2_all_buy",
            "(alpha + sold) / (alpha + beta + sold)",
            "(beta + sold) / (alpha + beta + sold)",
        ),
        ("q3_best_price", "ledger.counts - ledger.totals", "ledger.counts"),
        ("q3_best_price", "prior[0] + wins, prior[1]", "1 + wins, 1"),
    ],
    "hw5_evidence": [
        ("q1_evidence", "n > 0 and ", ""),
        ("q2_pooled", " + n * (mean - centre) ** 2", ""),
        ("q3_first_alarm", "max(rise, fall)", "rise"),
    ],
    "hw6_updates": [
        ("q1_relative_step", "(ratio - 1) * ratio", "(ratio - 1) / y"),
        ("q2_mixed_step", "chosen / (chosen + epsilon / len(soft))", "1 - epsilon"),
        ("q3_glance", "max(arm - 1, 0)", "arm - 1"),
        ("q4_blended_targets", "gamma * ahead", "ahead"),
    ],
    "hw7_capstone": [
        ("q1_cautious_scores", "- c * np.sqrt(", "- np.sqrt(c * "),
        ("q2_shortlist", "] > highs", "] >= highs"),
        ("q3_uplift", "rewards / propensities", "rewards * len(set(arms))"),
        ("q4_two_logs", ', "propensity": "Chance of banner"', ""),
        ("q4_two_logs", '["Visitor"] ==', '["Visitor"] !='),
        ("q5_gain", " * 1.96", ""),
        ("q5_gain", " * 1.96", " * 2"),
    ],
    "hw8_going_live": [
        ("q1_corrected_rate", "else 1 for", "else arrived[-1] for"),
        ("q2_shown_chances", "reached * (1", "drawn * (1"),
        ("q3_settle", "1 if decision in sales else 0", "0 if decision in overdue else 1"),
        (
            "q4_capped_value",
            "np.minimum(target[logged] / propensities, cap)",
            "target[logged] * np.minimum(1 / propensities, cap)",
        ),
    ],
}
WRONG_NUMBERS = {
    "hw1_ledger": [("q4_three_nights", " + (1 - second) * (1 - P1)", "")],
    "hw2_exploring": [("q4_uneven_menu", "MENU,", "[1 / 3] * 3,")],
    "hw3_confidence": [("q4_tastings", "2 * WINERIES", "WINERIES")],
    "hw4_posteriors": [("q4_worst_case", "2 * K", "K")],
    "hw5_evidence": [("q4_settled_error", "lag**2 + ", "")],
    "hw6_updates": [("q5_barrel", "GAMMA * (1 - SALE)", "(1 - SALE)")],
    "hw8_going_live": [("q5_both_wrong", "REAL_CHANCE / LOGGED_CHANCE * ", "")],
}
BY_KIND_OF_VISITOR = """
cells = EXPORT.assign(Sale=BOUGHT).groupby(["Visitor", "Banner"])["Sale"]
estimate, variance = 0, 0
for kind, banner in ("new", FOR_NEW), ("returning", FOR_RETURNING):
    share, rate, rows = (EXPORT["Visitor"] == kind).mean(), cells.mean()[kind], cells.size()[kind]
    estimate += share * (rate[banner] - rate[HOUSE])
    variance += share**2 * (rate * (1 - rate) / rows)[[banner, HOUSE]].sum()
error = variance**0.5
gain, margin ="""
# Right answers that use random numbers, or return their results, in another way.
ALTERNATIVE_SOLUTIONS = {
    "hw1_ledger": [("q3_recover_scores", "return scores", "return np.array(scores)")],
    "hw2_exploring": [
        ("q1_neglected_first", "rng.random() < epsilon", "rng.binomial(1, epsilon)"),
        (
            "q1_neglected_first",
            "bandits.argmax(ledger.means, rng)",
            "rng.choice(np.flatnonzero(ledger.means == ledger.means.max()))",
        ),
    ],
    "hw3_confidence": [
        (
            "q2_open_ucb",
            "bandits.argmax(totals, rng)",
            "max(rng.permutation(len(totals)), key=totals.__getitem__)",
        )
    ],
    "hw4_posteriors": [
        (
            "q3_best_price",
            "rng.beta(prior[0] + wins, prior[1] + losses)",
            "1 / (1 + rng.gamma(prior[1] + losses) / rng.gamma(prior[0] + wins))",
        )
    ],
    "hw7_capstone": [
        ("q5_gain", "1.96", "1.959964"),
        ("q5_gain", "gain, margin =", BY_KIND_OF_VISITOR),
    ],
    "hw8_going_live": [("q3_settle", "in agent.pending if", "in agent.pending[::-1] if")],
}
WITHIN_TOLERANCE = "within the tolerance"
# The mutants that earn full marks because they are correct too, each with the reason.
EQUIVALENT_MUTANTS = {
    "hw1_ledger": {"count, old = rows.get(arm, (0, 1.0))": "the first score replaces it"},
    "hw2_exploring": {
        "if rng.random() <= epsilon:": "they are all but never equal",
        **{
            f"regret_per_thousand = {n} * EPSILON * "
            "np.dot(MENU, max(MEANS) - np.array(MEANS))": WITHIN_TOLERANCE
            for n in (999, 1001)
        },
    },
    "hw4_posteriors": {
        "worst_case = T * threshold + K * A * math.log(T) // threshold ** 2": WITHIN_TOLERANCE
    },
    "hw7_capstone": {
        f"gain, margin = ({m} * estimate, {n} * 1.96 * error)": WITHIN_TOLERANCE
        for m, n in [(999, 1000), (1001, 1000), (1000, 999), (1000, 1001)]
    },
}


def edit_solution(notebook, question, old, new):
    """The model solution up to one question, with a change to that one."""
    notebook = copy.deepcopy(notebook)
    (answer,) = (cell for cell in notebook.cells if cells.get_name(cell) == question)
    assert old in answer.source
    answer.source = answer.source.replace(old, new)
    tests = cells.group_by_question(notebook)[question]
    notebook.cells = [c for c in notebook.cells if cells.get_role(c) != "test" or c in tests]
    return notebook


@functools.cache
def grade_variants(name):
    """Every version's (earned, possible, errors). They share one process, to save starting it."""
    path = masters.list_bundled()[name]
    model = masters.instantiate(path, 0)
    blank = copy.deepcopy(model)
    for cell, stub in zip(blank.cells, release.build_release(model).cells, strict=True):
        cell.source = stub.source if cells.get_role(cell) == "answer" else cell.source
    versions = {"blank": blank} | {seed: masters.instantiate(path, seed) for seed in SEEDS}
    for table in (TYPICAL_MISTAKES, WRONG_NUMBERS, ALTERNATIVE_SOLUTIONS):
        versions |= {change: edit_solution(model, *change) for change in table.get(name, [])}
    kernel = grading.Kernel(sandbox.ExecutionContext(sandbox.Limits(sandboxed=False)))
    results = {}
    try:
        for version, notebook in versions.items():
            steps = planning.plan_first_run(notebook)
            replies = [(cells.get_points(step.cell), kernel.run(step.request)) for step in steps]
            earned = sum(grading.compute_score(reply, points) for points, reply in replies)
            errors = [reply.error for _, reply in replies if reply.error]
            results[version] = earned, sum(points for points, _ in replies), errors
    finally:
        kernel.close()
    return results


def list_parameters(table):
    return [pytest.param(n, c, id=f"{n}-{c[0]}") for n, changes in table.items() for c in changes]


@pytest.mark.parametrize("name", masters.list_bundled())
def test_the_model_earns_everything_and_the_blank_nothing(name):
    for seed in SEEDS:
        earned, possible, errors = grade_variants(name)[seed]
        assert (earned, errors) == (possible, [])
    assert grade_variants(name)["blank"][0] == 0


@pytest.mark.parametrize("name, change", list_parameters(TYPICAL_MISTAKES))
def test_a_typical_mistake_earns_partial_credit(name, change):
    earned, possible, errors = grade_variants(name)[change]
    assert 0 < earned < possible, errors


@pytest.mark.parametrize("name, change", list_parameters(WRONG_NUMBERS))
def test_a_wrong_number_earns_nothing(name, change):
    earned, _, errors = grade_variants(name)[change]
    assert earned == 0 and "but should be" in errors[0]


@pytest.mark.parametrize("name, change", list_parameters(ALTERNATIVE_SOLUTIONS))
def test_another_right_answer_earns_everything(name, change):
    earned, possible, errors = grade_variants(name)[change]
    assert (earned, errors) == (possible, [])


def check_passes(code, tests, names):
    try:
        with cpu_limit(5), warnings.catch_warnings(action="ignore"):
            for source in code, *tests:
                exec(source, names)
    except (Exception, SystemExit):
        return False
    return True


@needs_timer
@pytest.mark.parametrize("name", masters.list_bundled())
def test_every_mutant_of_a_solution_loses_points(name):
    model = masters.instantiate(masters.list_bundled()[name], 0)
    names = {}
    passed = set()
    for cell in model.cells:
        if cell.cell_type != "code" or cells.get_role(cell) == "test":
            continue
        if cells.get_role(cell) == "answer":
            tests = [
                t.source
                for t in cells.group_by_question(model)[cells.get_name(cell)]
                if t is not cell
            ]
            assert check_passes(cell.source, tests, dict(names))
            passed |= {
                line
                for line, code in mutants(cell.source)
                if not line.startswith("print") and check_passes(code, tests, dict(names))
            }
        exec(cell.source, names)
    assert passed == set(EQUIVALENT_MUTANTS.get(name, ())), "\n".join(sorted(passed))


@pytest.mark.parametrize("name", masters.list_bundled())
def test_the_release_has_a_rubric_and_no_secrets(name):
    source = masters.instantiate(masters.list_bundled()[name], 1)
    text = "\n".join(cell.source for cell in release.build_release(source).cells)
    assert "| Points | For |" in text
    assert f"**Points:** {sum(map(cells.get_points, source.cells)):g}." in text
    for secret in ("BEGIN", "For the marker", "hint=", "right =", "<<", "SEED"):
        assert secret not in text
    solutions = re.findall(
        r"(?s)BEGIN SOLUTION\s+(.*?)\s+# END", "\n".join(c.source for c in source.cells)
    )
    assert len(solutions) >= 4
    for solution in [*solutions, source.cells[-1].source]:
        assert solution not in text


@pytest.mark.parametrize("name", masters.list_bundled())
def test_one_seeds_numeric_answer_does_not_serve_for_the_others(name):
    def compute_answer(seed):
        names = {}
        notebook = masters.instantiate(masters.list_bundled()[name], seed)
        code = [c for c in notebook.cells if c.cell_type == "code" and cells.get_role(c) != "test"]
        exec("\n".join(cell.source for cell in code), names)
        return round(names[code[-1].source.split()[1]], 3)  # the cell opens "# name = ..."

    assert len({compute_answer(seed) for seed in SEEDS}) >= len(SEEDS) - 1
    assert compute_answer(1) == compute_answer(1)
