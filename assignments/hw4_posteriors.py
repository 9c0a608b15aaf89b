# %% [markdown]
# # Assignment 4 · Beliefs and guarantees
#
# **Lessons:** 05–06. **Time:** about two hours. **Points:** 20.
#
# A wine merchant wants to know which price to ask. Each customer is shown one price, and either buys
# (a win) or walks away (a loss). You will turn her experience into a prior, choose prices by Thompson
# sampling, and then examine a rival's guarantee.
#
# <<RULES>>

# %%
import math

import numpy as np

import bandits
from bandits.teaching.testing import expect, expect_shares, expect_value, ledger_with

# %% tags=["instance"]
SEED = 0
import random

pick = random.Random(SEED)
PRICES = (pick.randint(8, 11), pick.randint(14, 17), pick.randint(24, 30))
A = pick.randint(2, 9)
K = pick.randint(3, 12)
T = pick.randint(2, 9) * 100_000

# %% [markdown]
# ## 1. From a hunch to a prior (4 points)
#
# "About one customer in five buys," says the merchant, "give or take 0.1." Take that as the mean $m$
# and the standard deviation $s$ of a Beta prior. A Beta distribution with the parameters $\alpha_0$
# and $\beta_0$ has
#
# $$
# m = \frac{\alpha_0}{\alpha_0 + \beta_0}, \qquad s^2 = \frac{m (1 - m)}{\alpha_0 + \beta_0 + 1}.
# $$
#
# Write `prior_from(m, s)`, which returns the pair $(\alpha_0, \beta_0)$. You may assume that $0 < m < 1$
# and $s > 0$. Both parameters must be above 0, so some hunches fit no Beta at all: return `None` for those.


# %% answer="q1_prior_from"
def prior_from(m, s):
    # BEGIN SOLUTION
    weight = m * (1 - m) / s**2 - 1
    return (m * weight, (1 - m) * weight) if weight > 0 else None
    # END SOLUTION


# %% test="q1-example" points=1
expect(prior_from, 0.2, 0.1, gives=(3, 12))

# %% test="q1-other-hunches" points=2
# Hidden tests, 2 points: other hunches.
# BEGIN HIDDEN TESTS
for a, b in [(1, 1), (A, K), (0.5, 0.25), (300, 7)]:
    sd = math.sqrt(a * b / ((a + b) ** 2 * (a + b + 1)))
    expect(prior_from, a / (a + b), sd, gives=(a, b))
# END HIDDEN TESTS

# %% test="q1-impossible-hunches" points=1
# Hidden tests, 1 point: edge cases.
# BEGIN HIDDEN TESTS
from bandits.teaching.testing import report_case

for m, s in [(0.1, 0.4), (0.5, 0.5)]:
    with report_case(f"`prior_from({m}, {s})`"):
        prior = prior_from(m, s)
    assert prior is None, f"No Beta has mean {m} and standard deviation {s}."
with report_case("`prior_from(0.5, 0.49)`"):
    prior = prior_from(0.5, 0.49)
assert prior is not None, "There is a Beta with mean 0.5 and deviation 0.49."
# END HIDDEN TESTS

# %% [markdown]
# ## 2. Will they all buy? (4 points)
#
# Your belief about the chance of a sale is Beta(`alpha`, `beta`). The chance that the next customer
# buys is its mean, `alpha / (alpha + beta)`. But the chance that the next *two* both buy is not that
# number squared, because the first sale would change your belief.
#
# Write `all_buy(alpha, beta, customers)`: the exact probability that the next `customers` people all
# buy. There may be anything from 0 to 500 of them. The parameters need not be whole numbers, and may be
# in the thousands.


# %% answer="q2_all_buy"
def all_buy(alpha, beta, customers):
    # BEGIN SOLUTION
    return math.prod((alpha + sold) / (alpha + beta + sold) for sold in range(customers))
    # END SOLUTION


# %% test="q2-example" points=1
# The first buys with probability 1/2. The belief is then Beta(2, 1), whose mean is 2/3.
expect(all_buy, 1, 1, 2, gives=1 / 3)

# %% test="q2-other-beliefs" points=2
# Hidden tests, 2 points: other beliefs.
# BEGIN HIDDEN TESTS
for a, b, n in [(K, A, 1), (K, A, 4), (0.5, 1.5, 3), (30, 2, 10)]:
    log = math.lgamma(a + n) - math.lgamma(a) + math.lgamma(a + b) - math.lgamma(a + b + n)
    expect(all_buy, a, b, n, gives=math.exp(log), hint="Update the belief after each sale.")
# END HIDDEN TESTS

# %% test="q2-edge-cases" points=1
# Hidden tests, 1 point: edge cases.
# BEGIN HIDDEN TESTS
expect(all_buy, 2, 3, 0, gives=1, hint="With no customers, nobody fails to buy.")
expect(all_buy, 4500, 1, 500, gives=0.9)
# END HIDDEN TESTS

# %% [markdown]
# ## 3. Thompson sampling for takings (5 points)
#
# Each arm is a price. The ledger records 1 for a sale and 0 for none. The lowest price will sell most
# often, but the merchant cares about her *takings* per customer: the price times the chance of a sale.
#
# Write the policy `best_price(ledger, rng, prices, prior)`. It must pull each arm with the posterior
# probability that this arm has the highest takings per customer. Every arm starts from the same Beta
# prior, whose two parameters are in `prior`. An untried arm gets no special treatment.


# %% answer="q3_best_price"
def best_price(ledger, rng, prices, prior):
    # BEGIN SOLUTION
    wins, losses = ledger.totals, ledger.counts - ledger.totals
    chances = rng.beta(prior[0] + wins, prior[1] + losses)
    return bandits.argmax(chances * prices, rng)
    # END SOLUTION


# %% test="q3-example" points=1
# With no data and a flat prior, a price of 20 beats a price of 10 three times in four.
ledger = ledger_with(counts=[0, 0], totals=[0, 0])
expect_shares(best_price, ledger, [10, 20], (1, 1), shares=[0.25, 0.75])

# %% test="q3-evidence" points=2
# Hidden tests, 2 points: ledgers with sales in them.
# BEGIN HIDDEN TESTS
takings = np.random.default_rng(1).beta([10, 6, 2], [2, 6, 6], (100_000, 3)) * PRICES
right = np.bincount(takings.argmax(axis=1)) / 100_000
ledger, hint = ledger_with([10, 10, 6], [9, 5, 1]), "Losses are the pulls that did not sell."
expect_shares(best_price, ledger, list(PRICES), (1, 1), shares=right, hint=hint)
# END HIDDEN TESTS

# %% test="q3-priors" points=2
# Hidden tests, 2 points: other priors.
# BEGIN HIDDEN TESTS
takings = np.random.default_rng(2).beta([12, 3], [13, 12], (100_000, 2)) * [10, 18]
right = np.bincount(takings.argmax(axis=1)) / 100_000
ledger, hint = ledger_with([10, 0], [9, 0]), "Add the wins and losses to the prior's parameters."
expect_shares(best_price, ledger, [10, 18], (3, 12), shares=right, hint=hint)
# END HIDDEN TESTS

# %% [markdown]
# ## 4. A rival's guarantee (3 points)
#
# A rival sells a policy with this guarantee: over $T$ rounds, an arm with the gap $\Delta_a$ is pulled at
# most $A \ln T / \Delta_a^3$ times on average. Note the cube, where UCB1 has a square.
#
# Turn this into a bound that holds whatever the gaps are, as lesson 06 did for UCB1. Choose a
# threshold $d$. Bound the regret from all the arms with gaps up to $d$ together, using only that there
# are $T$ rounds. Bound the regret from each other arm by the guarantee, and count $K$ such arms. Then
# choose the $d$ that makes the sum smallest.
#
# Set `worst_case` to that smallest sum, to within 1%, for $A$ = <<A>>, $K$ = <<K>> and $T$ = <<T>>. The
# numbers are in `A`, `K` and `T`. Calculus will do it, and so will a fine search over $d$.

# %% answer="q4_worst_case"
# worst_case = ...
# BEGIN SOLUTION
threshold = (2 * K * A * math.log(T) / T) ** (1 / 3)
worst_case = T * threshold + K * A * math.log(T) / threshold**2
# END SOLUTION

# %% test="q4-value" points=3
assert 0 < worst_case < T, "A useful bound is below T."
# A hidden test checks the value.
# BEGIN HIDDEN TESTS
d = np.linspace(0.001, 1, 5000)
right = np.min(T * d + K * d * A * np.log(T) / d**3)
hint = "An arm's regret is its gap times its pulls."
expect_value("worst_case", worst_case, right, within=0.01 * right, hint=hint)
# END HIDDEN TESTS

# %% [markdown]
# ## 5. Read the small print (4 points)
#
# The rival's advertisement says: "Our regret grows only like $\ln T$. UCB1's grows like
# $\sqrt{K T \ln T}$. So ours is the better policy." Reply in at most 150 words.
#
# | Points | For |
# |---|---|
# | 1 | what is held fixed in each of the two statements |
# | 2 | both fair comparisons: for fixed gaps, and in the worst case (give the power of $T$ from question 4) |
# | 1 | what comparing two upper bounds can and cannot show |
#
# BEGIN MARK SCHEME
#
# **For the marker.** (1) The first fixes the gaps; the second lets them be the worst for each T. (2) One
# point for ln T / Δ² against ln T / Δ, one for T^(2/3) against T^(1/2). (1) A weaker guarantee does
# not prove a worse policy: that needs a lower bound or an experiment.
#
# END MARK SCHEME

# %% [markdown] answer="q5_written" points=4
# The advertisement compares unlike things. Its ln T holds the gaps fixed while T grows, whereas the
# square root allows the worst gaps for each T. For fixed gaps both guarantees are logarithmic: each arm
# costs UCB1 about 8 ln T / Δ, and the rival A ln T / Δ², which is more once Δ is below A / 8. In the
# worst case the rival's bound grows like T^(2/3) (K ln T)^(1/3), faster than UCB1's T^(1/2) (K ln T)^(1/2).
# So the rival has the weaker guarantee for small gaps and in the worst case. That does not prove that
# it is the worse policy, since an upper bound may be loose. To settle that, we would need a lower bound,
# or many runs of both on the bandits that we care about.
