# yaml-language-server: $schema=docs/policy.schema.json
version: 1
checks:
  - name: test
    run: cargo test
    timeout: 1800
