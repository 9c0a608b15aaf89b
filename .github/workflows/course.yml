name: Course

on:
  push:
  pull_request:
  schedule:
    - cron: "17 5 * * 1"  # weekly, to notice when the runners or the unlocked installs change
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    strategy:
      fail-fast: false
      matrix:
        python: ["3.13", "3.14", "3.15"]  # Colab, Binder and the default
    env:
      BANDITS_REQUIRE_BROWSER: "1"
      BANDITS_REQUIRE_SANDBOX: "1"
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0  # some tests start from the last release
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
          cache: pip
          cache-dependency-path: constraints.txt
      - name: Install the grader's sandbox
        # The runner comes with Chromium. Ubuntu withholds the namespaces that bubblewrap needs.
        run: |
          sudo apt-get update
          sudo apt-get install -y bubblewrap fonts-wqy-microhei
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: python run.py test
      - name: Check style and types
        if: matrix.python == '3.15'
        run: |
          .venv/bin/python -m pip install -c constraints.txt -e ".[lint]"
          .venv/bin/ruff check .
          .venv/bin/ruff format --check .
          .venv/bin/mypy
      - name: Test the lower bounds
        if: matrix.python == '3.13'
        run: .venv/bin/python tools/guest.py lowest

  laptops:
    # What a learner does. Grading needs Linux's sandbox, and the browser tests run above.
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
          cache: pip
          cache-dependency-path: constraints.txt
      - run: python run.py lab --copy-only
      - run: python run.py test --quick
      - run: python run.py test notebooks

  site:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
          cache: pip
          cache-dependency-path: constraints.txt
      - name: Install a Chinese font for the figures and the PDF
        run: sudo apt-get update && sudo apt-get install -y fonts-wqy-microhei
      - run: python run.py site
      - uses: actions/upload-pages-artifact@v5
        with:
          path: build/site

  publish:
    # Off until the repository's variable PUBLISH_SITE is "true": see docs/hosting.md.
    if: vars.PUBLISH_SITE == 'true' && github.ref == 'refs/heads/main'
    needs: [test, site]
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v5
