# %% [markdown]
# # Assignment 8 · The shop goes live
#
# **Lessons:** 17–18. **Time:** about two and a half hours. **Points:** 20.
#
# A wine shop now lets a policy choose its banners. Sales come in days late, bottles run out, and the
# payment system repeats itself. You will keep the ledger and the log honest through all of that, and
# then use the log to judge a new rule.
#
# <<RULES>>

# %%
import math

import numpy as np

import bandits
from bandits.teaching.testing import expect, expect_value, report_case

# %% tags=["instance"]
SEED = 0
import random

pick = random.Random(SEED)
TRUE_RATE = pick.randint(20, 32) / 100
PREDICTED = pick.randint(5, 12) / 100
REAL_CHANCE = pick.randint(25, 35) / 100
LOGGED_CHANCE = pick.choice([0.5, 0.55, 0.75, 0.8])
SHOP_NUMBER = pick.randint(1000, 9999)

# %% [markdown]
# ## 1. Sales still on their way (3 points)
#
# A visitor who has not bought yet may still do so. Counting them as a 0 makes a new banner look bad,
# and waiting for everyone wastes a week. There is a third way, if you know how late sales tend to be.
#
# `arrived[d]` is the share of all sales that have come in by the time that a visit is `d` days old. It
# never falls, and for a visit older than the list reaches, the share is 1. If a banner's true rate is
# $\mu$, a visit of age `d` has so far brought $\mu \times$ `arrived[d]` sales on average.
#
# Write `corrected_rate(ages, sold, arrived)`. The lists `ages` and `sold` have an entry for each visit
# to one banner: its age in whole days, and 1 if a sale has come in, or else 0. Return the $\mu$ at which
# the total of sales that you would expect so far equals the total that you have seen. Do not cap it at 1.
# If there are no visits, or no sale could have arrived yet, return 0.


# %% answer="q1_corrected_rate"
def corrected_rate(ages, sold, arrived):
    # BEGIN SOLUTION
    exposure = sum(arrived[age] if age < len(arrived) else 1 for age in ages)
    return sum(sold) / exposure if exposure else 0
    # END SOLUTION


# %% test="q1-example" points=1
# The four visits count as 1 + 0.5 + 0.25 + 0.25 = 2 ripe ones, and there has been one sale.
expect(corrected_rate, [2, 1, 0, 0], [0, 1, 0, 0], [0.25, 0.5, 1.0], gives=0.5)

# %% test="q1-a-fortnight" points=1
# Hidden tests, 1 point: visits of all ages.
# BEGIN HIDDEN TESTS
rng = np.random.default_rng(SHOP_NUMBER)
for days in (2, 3, 6):
    arrived = np.sort(rng.uniform(0.1, 0.9, days)).round(2)
    ages, sold = rng.permutation(12), rng.permutation(12) < days + 1
    right = (days + 1) / (arrived.sum() + 12 - days)
    hint = "Divide the total of sales by the total of the shares. An old visit's share is 1."
    visits = ages.tolist(), sold.astype(int).tolist()
    expect(corrected_rate, *visits, arrived.tolist(), gives=right, hint=hint)
# END HIDDEN TESTS

# %% test="q1-edge-cases" points=1
# Hidden tests, 1 point: edge cases.
# BEGIN HIDDEN TESTS
expect(corrected_rate, [], [], [0.5, 1.0], gives=0, hint="There are no visits.")
expect(corrected_rate, [0, 0], [0, 0], [0.0, 1.0], gives=0, hint="No sale could have arrived yet.")
expect(corrected_rate, [0, 1], [0, 1], [0.0, 0.25], gives=4, hint="Do not cap the rate at 1.")
# END HIDDEN TESTS

# %% [markdown]
# ## 2. Out of stock (3 points)
#
# The policy draws banner `a` with the chance `split[a]`. But that banner's wine is in stock only with the
# chance `stocked[a]`, whatever was drawn. When it is not, the shop shows the next banner, `a + 1`, if *its*
# wine is in stock, and so on down the list. The stocks are independent, and the last banner's wine never
# runs out. So the split is no longer the propensity of the banner that the visitor saw.
#
# Write `shown_chances(split, stocked)`. Given those two lists, return each banner's chance of being shown.


# %% answer="q2_shown_chances"
def shown_chances(split, stocked):
    # BEGIN SOLUTION
    shown, passed_on = [], 0.0
    for drawn, in_stock in zip(split, stocked, strict=True):
        reached = drawn + passed_on
        shown.append(reached * in_stock)
        passed_on = reached * (1 - in_stock)
    return shown
    # END SOLUTION


# %% test="q2-example" points=1
# A quarter of banner 0's visitors are passed on to banner 1.
expect(shown_chances, [0.8, 0.2], [0.75, 1.0], gives=[0.6, 0.4])

# %% test="q2-longer-lists" points=2
# Hidden tests, 2 points: more banners, and wines that are never in stock.
# BEGIN HIDDEN TESTS
hint = "A visitor can be passed on more than once."
expect(shown_chances, [0.5, 0.25, 0.25], [0.0, 0.0, 1.0], gives=[0, 0, 1], hint=hint)
rng = np.random.default_rng(SHOP_NUMBER)
for banners in (3, 4, 6):
    split = (1 + rng.multinomial(20 - banners, np.ones(banners) / banners)) / 20
    stocked = np.append(rng.uniform(0.2, 0.9, banners - 1).round(2), 1)
    right = [
        stocked[b] * sum(split[a] * np.prod(1 - stocked[a:b]) for a in range(b + 1))
        for b in range(banners)
    ]
    expect(shown_chances, split.tolist(), stocked.tolist(), gives=right, hint=hint)
# END HIDDEN TESTS

# %% [markdown]
# ## 3. Closing the books (4 points)
#
# Each night the shop tells its `bandits.Agent` what it has learnt. `sales` lists the ids of the decisions
# that led to a sale. `overdue` lists the ids of those for which the shop has waited long enough.
#
# Write `settle(agent, sales, overdue)`. Record a reward of 1 for each sale, and 0 for each overdue decision
# that has no sale. Leave every other decision pending. Return how many rewards you recorded.
#
# The lists are untidy. An id may come twice, or be in both. It may have been settled on an earlier night,
# and then stays as it is, or belong to no decision of this agent's. `agent.pending` lists the decisions that
# have no reward yet, each with its `.id`.


# %% answer="q3_settle"
def settle(agent, sales, overdue):
    # BEGIN SOLUTION
    due = [d.id for d in agent.pending if d.id in sales or d.id in overdue]
    for decision in due:
        agent.record(decision, 1 if decision in sales else 0)
    return len(due)
    # END SOLUTION


# %% test="q3-example" points=1 tags=["may-use-module"]
agent = bandits.Agent(bandits.Greedy(), ["red", "white"], seed=0)
ids = [agent.choose().id for _ in range(3)]
with report_case("decisions 0 to 2 pending, sales [1] and overdue [0]"):
    recorded = settle(agent, [ids[1]], [ids[0]])
expect_value("What settle returned", recorded, 2)
expect_value("The list of rewards", agent.history()["reward"].tolist(), [0, 1])

# %% test="q3-untidy-lists" points=2 tags=["may-use-module"]
# Hidden tests, 2 points: ids that come twice, are in both lists, or are unknown.
# BEGIN HIDDEN TESTS
agent = bandits.Agent(bandits.Greedy(), ["red", "white"], seed=SHOP_NUMBER)
ids = [agent.choose().id for _ in range(6)]
sales = [ids[3], ids[0], ids[3], "unknown"]
overdue = [ids[0], ids[1], ids[1], "other"]
case = "decisions 0 to 5 pending, sales [3, 0, 3, unknown] and overdue [0, 1, 1, unknown]"
hint = "A sale counts even if its decision is overdue, and each decision counts once."
with report_case(case, hint):
    recorded = settle(agent, sales, overdue)
rewards = agent.history()["reward"].tolist()
expect_value(f"With {case}, the list of rewards", rewards, [1, 0, 1], hint=hint)
expect_value(f"With {case}, your count", recorded, 3, hint=hint)
waiting = sorted(ids.index(decision.id) for decision in agent.pending)
expect_value(f"With {case}, the list of pending decisions", waiting, [2, 4, 5])
# END HIDDEN TESTS

# %% test="q3-the-next-night" points=1 tags=["may-use-module"]
# Hidden tests, 1 point: later nights.
# BEGIN HIDDEN TESTS
agent = bandits.Agent(bandits.Greedy(), ["red", "white"], seed=SHOP_NUMBER)
ids = [agent.choose().id for _ in range(3)]
agent.record(ids[0], 0)
agent.record(ids[1], 1)
state = "decision 0 settled as 0, decision 1 settled as 1, decision 2 pending"
with report_case(f"{state}, and two empty lists"):
    recorded = settle(agent, [], [])
expect_value("Your count for two empty lists", recorded, 0)
case = f"{state}, sales [0, 2] and overdue [1]"
hint = "What was settled on an earlier night stays as it is."
with report_case(case, hint):
    recorded = settle(agent, [ids[0], ids[2]], [ids[1]])
expect_value(f"With {case}, your count", recorded, 1, hint=hint)
rewards = agent.history()["reward"].tolist()
expect_value(f"With {case}, the list of rewards", rewards, [0, 1, 1], hint=hint)
# END HIDDEN TESTS

# %% [markdown]
# ## 4. A cap on the weights (4 points)
#
# A row's doubly robust score is what the model predicts for the rule, plus a weight times the row's
# surprise. The prediction for the rule is the arms' predictions, averaged with the rule's chances.
# The weight is the rule's chance of pulling the logged arm, over the propensity. The surprise is
# the reward, minus the model's prediction for the logged arm. One tiny propensity can swamp the average, so
# a common remedy replaces every weight above some `cap` by `cap`.
#
# Write `capped_value(arms, rewards, propensities, target, predictions, cap)`. The first three are arrays
# with an entry for each row. `target[i, a]` is the rule's chance of pulling arm `a` in row `i`, and
# `predictions[i, a]` is the reward that the model predicts for it. `cap` is anything from 0 to `math.inf`.
# Return the mean of the capped scores, and its standard error: their sample standard deviation (`ddof=1`)
# over the square root of the number of rows.


# %% answer="q4_capped_value"
def capped_value(arms, rewards, propensities, target, predictions, cap):
    # BEGIN SOLUTION
    logged = np.arange(len(arms)), arms
    weights = np.minimum(target[logged] / propensities, cap)
    scores = (target * predictions).sum(axis=1) + weights * (rewards - predictions[logged])
    return scores.mean(), scores.std(ddof=1) / math.sqrt(len(scores))
    # END SOLUTION


# %% test="q4-example" points=1
# The rule always pulls arm 1. The weights are 0 and 10, capped at 2, so the scores are 0.5 and 1.5.
log = np.array([0, 1]), np.array([1.0, 1.0]), np.array([0.9, 0.1])
always_1, model = np.array([[0.0, 1.0]] * 2), np.array([[0.2, 0.5]] * 2)
expect(capped_value, *log, always_1, model, 2, gives=(1.0, 0.5))

# %% test="q4-mixed-rules" points=2
# Hidden tests, 2 points: rules that draw at random, and differ from row to row.
# BEGIN HIDDEN TESTS
rng = np.random.default_rng(SHOP_NUMBER)
for cap in (0.8, 2, 5):
    arms, rewards = rng.permutation(6) % 3, rng.permutation(6) % 2 * 1.0
    propensities = rng.permutation([0.02, 0.05, 0.2, 0.4, 0.7, 0.9])
    target, model = (1 + rng.multinomial(7, [1 / 3] * 3, 6)) / 10, rng.random((6, 3)).round(2)
    scores = [
        rule @ row + min(rule[arm], cap * chance) / chance * (reward - row[arm])
        for arm, reward, chance, rule, row in zip(
            arms, rewards, propensities, target, model, strict=True
        )
    ]
    right = np.mean(scores), (np.var(scores) / 5) ** 0.5
    hint = "Cap the whole weight. The surprise uses the logged arm's prediction, not the rule's."
    expect(capped_value, arms, rewards, propensities, target, model, cap, gives=right, hint=hint)
# END HIDDEN TESTS

# %% test="q4-the-two-ends" points=1
# Hidden tests, 1 point: the ends of the cap's range.
# BEGIN HIDDEN TESTS
log = np.array([0, 1]), np.array([1.0, 0.0]), np.array([0.01, 0.5])
rule, model = np.array([[1.0, 0.0], [0.5, 0.5]]), np.array([[0.5, 0.0], [0.4, 0.2]])
expect(capped_value, *log, rule, model, 0, gives=(0.4, 0.1), hint="This is the direct method.")
expect(capped_value, *log, rule, model, math.inf, gives=(25.3, 25.2), hint="Nothing is capped.")
# END HIDDEN TESTS

# %% [markdown]
# ## 5. When both are wrong (2 points)
#
# You judge the rule "always show banner 0" by the plain average of question 4's scores, with no cap and
# no self-normalising. That banner's true
# rate is <<TRUE_RATE>>, but your model predicts <<PREDICTED>> for every visitor. The log gives its propensity
# as <<LOGGED_CHANCE>>, but its wine was often out of stock, and it was really shown with the chance
# <<REAL_CHANCE>>. The log does name the banner that each visitor saw, and the stock has nothing to do with
# who buys.
#
# Set `long_run_estimate` to the number that the estimate approaches as the log grows, to within 0.001. The
# numbers are in `TRUE_RATE`, `PREDICTED`, `LOGGED_CHANCE` and `REAL_CHANCE`.

# %% answer="q5_both_wrong"
# long_run_estimate = ...
# BEGIN SOLUTION
long_run_estimate = PREDICTED + REAL_CHANCE / LOGGED_CHANCE * (TRUE_RATE - PREDICTED)
# END SOLUTION

# %% test="q5-value" points=2
assert abs(long_run_estimate) < 1, "This estimate of a rate is less than 1."
# A hidden test checks the value.
# BEGIN HIDDEN TESTS
chances = [1 - REAL_CHANCE, REAL_CHANCE * TRUE_RATE, REAL_CHANCE * (1 - TRUE_RATE)]
scores = PREDICTED + np.array([0, 1 - PREDICTED, -PREDICTED]) / LOGGED_CHANCE
hint = "A row shows banner 0 with the real chance, and is then weighted by the logged one."
expect_value("long_run_estimate", long_run_estimate, chances @ scores, within=0.001, hint=hint)
# END HIDDEN TESTS

# %% [markdown]
# ## 6. Review the plan (4 points)
#
# The shop's engineer writes: "Each night we run UCB once, and show its pick to all of the next day's
# visitors. Anyone who has not bought by midnight is a 0, for good, although half of our sales take longer.
# At the end of the month we will use the log to judge rules that depend on the visitor. Our model is
# rough, but the doubly robust estimate is right even then."
#
# Reply in at most 200 words.
#
# | Points | For |
# |---|---|
# | 1 | what one pick a night costs while the banners are new, and a policy that avoids it |
# | 1 | when the midnight rule can put the banners in the wrong order, and a remedy |
# | 2 | why the doubly robust estimate cannot keep its promise on this log, and what to change and to log |
#
# BEGIN MARK SCHEME
#
# **For the marker.** (1) A whole day goes to one banner, so learning about K banners takes K days or more;
# Thompson sampling splits the day. (1) When the banners' sales differ in how late they come; wait longer,
# or correct as in question 1. (2) One point for propensities of 0 and 1: for any other banner the score is
# the model alone. One for drawing at random with a floor under every chance, and logging that chance.
#
# END MARK SCHEME

# %% [markdown] answer="q6_written" points=4
# With one pick a night, every visitor of a day sees the same banner. Merely trying K banners takes K days,
# a bad one costs a whole day, and each banner is mixed up with its weekday. Thompson sampling draws afresh
# for each visitor, so it splits the day by how likely each banner is to be best. The midnight rule halves
# the rates, and puts them in the wrong order if one banner's buyers are slower, as they may be for a dear
# wine. Keep each decision pending for a week, or divide by the share of sales that could have arrived.
# Lastly, the doubly robust estimate survives a rough model only if every banner that the rule might show
# had some chance of being shown. Here the day's banner had the chance 1 and the others 0. Wherever the rule
# disagrees, no row can correct the model, and we get its guess with a misleadingly narrow interval. Draw
# each banner at random, keep every chance above a floor, and log that chance with the visitor's context.
