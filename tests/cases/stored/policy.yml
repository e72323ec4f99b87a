# `banister rules` lists the rules and their levels.
version: 1
checks:
- name: test
  run: cargo test
  base-tests: true
