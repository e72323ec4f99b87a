# One small project for each test runner. src/checks/runners/real.rs describes the fields.
- runner: unittest
  files:
    test_good.py: |
      import os, unittest
      class Good(unittest.TestCase):
          def test_adds(self): self.assertNotIn("banister-", os.environ.get("PYTHONPATH", ""))
          @unittest.skip("later")
          def test_later(self): pass
    test_bad.py: |
      import unittest
      class Bad(unittest.TestCase):
          def test_wraps(self):
              with self.subTest(1): self.assertEqual(1, 2)
          def test_crashes(self): unittest.missing()
    run.sh: PYTHONPATH=. python3 -B -m unittest
  commands: [python3 -B -m unittest, true && sh run.sh]
  results: {test_adds: passed, test_later: skipped, test_wraps: failed, test_crashes: crashed}
  adds-is-in: test_good.py
  broken: {test_good.py: import missing}

- runner: node-test
  files:
    good.test.js: |
      const { describe, it } = require("node:test");
      describe("sum", () => {
        it("adds", () => require("node:assert").equal(process.env.NODE_OPTIONS?.includes("banister-") ?? false, false));
        it.skip("later", () => {});
      });
    bad.test.js: |
      const { test } = require("node:test");
      test("wraps", () => require("node:assert").equal(1, 2));
      test("crashes", () => test.missing());
  commands: [node --test, NODE_OPTIONS=--no-warnings node --test --test-reporter=spec]
  results: {adds: passed, later: skipped, wraps: failed, crashes: crashed}
  adds-is-in: good.test.js
  broken: {good.test.js: require("./missing")}

- runner: pytest
  is-heavy: true
  files:
    tests/test_good.py: |
      import pytest
      class TestSum:
          @pytest.mark.parametrize("n", ["a::b", 2])
          def test_adds(self, n): assert n
      @pytest.mark.skip
      def test_later(): pass
    tests/test_bad.py: |
      def test_wraps(): assert 1 == 2
      def test_crashes(): len(1)
    Makefile: "test:\n\tPYTHONPATH=src pytest -q\n"
    tox.ini: |
      [testenv]
      skip_install = true
      allowlist_externals = pytest
      passenv = HOME
      commands = pytest {posargs}
  commands: [pytest, python3 -m pytest -n 2 --junitxml=own.xml, make test, tox, tox -e py, uv run --no-project pytest]
  results: {test_adds: passed, test_later: skipped, test_wraps: failed, test_crashes: crashed}
  adds-is-in: tests/test_good.py
  broken: {tests/test_good.py: import missing}

- runner: jest
  is-heavy: true
  files:
    good.test.js: &good_js |
      describe("sum (of two)", () => {
        it("adds", () => expect(1).toBe(1));
        it.skip("later", () => {});
      });
    bad.test.js: &bad_js |
      it("wraps", () => expect(1).toBe(2));
      it("crashes", () => it.missing());
    package.json: '{"scripts": {"test": "jest --coverage", "esm": "NODE_OPTIONS=--experimental-vm-modules jest"}}'
  commands: [jest, npm test, npm run esm, yarn test, pnpm test]
  results: &js_results {adds: passed, later: skipped, wraps: failed, crashes: crashed}
  adds-is-in: good.test.js
  broken: &broken_js {good.test.js: "syntax error"}

- runner: vitest
  is-heavy: true
  files:
    good.test.js: *good_js
    bad.test.js: *bad_js
    package.json: '{"scripts": {"test": "vitest run --globals --reporter=dot"}}'
  commands: [vitest --globals, npm test]
  results: *js_results
  adds-is-in: good.test.js
  broken: *broken_js

- runner: mocha
  is-heavy: true
  files:
    test/good.js: |
      describe("sum", () => {
        it("adds", () => ready());
        it("later");
      });
    test/setup.js: |
      before(() => (globalThis.ready = () => {}));
      describe("set-up", () => {});
    test/bad.js: |
      it("wraps", () => require("node:assert").equal(1, 2));
      it("crashes", () => it.missing());
    package.json: '{"scripts": {"test": "mocha --no-warnings --reporter dot"}}'
  commands: [mocha, npm test]
  results: *js_results
  adds-is-in: test/good.js
  broken: {test/good.js: "syntax error"}

- runner: go
  is-heavy: true
  files:
    go.mod: "module shop\ngo 1.20\n"
    good/a_test.go: |
      package good
      import "testing"
      func TestAdds(t *testing.T) { t.Run("no items", func(t *testing.T) {}) }
      func TestLater(t *testing.T) { t.Skip() }
    bad/a_test.go: |
      package bad
      import "testing"
      func TestWraps(t *testing.T) { t.Fatal("no") }
    Makefile: "GO ?= go\ntest:\n\t$(GO) test -cover ./... -args -test.short\n"
  commands: [go test ./..., go vet ./... && go test -json ./..., make test]
  results: {TestAdds: passed, TestLater: skipped, TestWraps: failed}
  adds-is-in: good/a_test.go
  broken: {good/a_test.go: "package good\nvar _ = missing"}

- runner: cargo
  is-heavy: true
  files: &crate
    Cargo.toml: "[package]\nname = 'shop'\nedition = '2021'\n"
    src/lib.rs: "#[test] fn wraps() { assert_eq!(1, 2) }"
    tests/good.rs: "#[test] fn adds() {} #[test] #[ignore] fn later() {}"
  commands: [cargo test, cargo test -q --no-fail-fast -- --test-threads 1]
  results: &crate_results {adds: passed, later: skipped, wraps: failed}
  adds-is-in: tests/good.rs
  broken: {tests/good.rs: "syntax error"}

- runner: nextest
  is-heavy: true
  files: *crate
  commands: [cargo nextest run, cargo nextest run --fail-fast --retries 1]
  results: *crate_results
  adds-is-in: tests/good.rs
  broken: {tests/good.rs: "syntax error"}

- runner: rspec
  is-heavy: true
  files:
    .rspec: --format documentation
    spec/good_spec.rb: |
      RSpec.describe "sum" do
        it("adds") { expect(ENV["SPEC_OPTS"].to_s).to be_empty }
        xit("later") {}
      end
    spec/bad_spec.rb: |
      RSpec.describe "cart" do
        it("wraps") { expect(1).to eq 2 }
        it("crashes") { missing }
      end
  commands: [rspec, rspec spec --format progress]
  results: *js_results
  adds-is-in: spec/good_spec.rb
  broken: {spec/good_spec.rb: require "missing"}

- runner: phpunit
  is-heavy: true
  files:
    tests/GoodTest.php: |
      <?php class GoodTest extends PHPUnit\Framework\TestCase {
          function testAdds() { $this->assertFalse(getenv('PHP_INI_SCAN_DIR')); }
          function testLater() { $this->markTestSkipped(); }
      }
    tests/BadTest.php: |
      <?php class BadTest extends PHPUnit\Framework\TestCase {
          function testWraps() { $this->assertSame(1, 2); }
          function testCrashes() { missing(); }
      }
  commands: [phpunit tests]
  results: {testAdds: passed, testLater: skipped, testWraps: failed, testCrashes: crashed}
  adds-is-in: tests/GoodTest.php
  broken: {tests/GoodTest.php: "<?php syntax error"}

- runner: maven
  is-heavy: true
  files:
    src/test/java/shop/GoodTest.java: &good_java |
      package shop;
      public class GoodTest {
          @org.junit.Test public void adds() {}
          @org.junit.Test @org.junit.Ignore public void later() {}
      }
    src/test/java/shop/BadTest.java: &bad_java |
      package shop;
      public class BadTest {
          @org.junit.Test public void wraps() { org.junit.Assert.assertEquals(1, 2); }
          @org.junit.Test public void crashes() { throw new IllegalStateException(); }
      }
    pom.xml: |
      <project>
        <modelVersion>4.0.0</modelVersion><groupId>shop</groupId><artifactId>shop</artifactId><version>1</version>
        <properties><maven.compiler.source>11</maven.compiler.source><maven.compiler.target>11</maven.compiler.target></properties>
        <dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency></dependencies>
      </project>
  commands: [mvn -o -q -Dmaven.repo.local=/usr/share/maven-repo test]
  results: *js_results
  adds-is-in: src/test/java/shop/GoodTest.java
  broken: &broken_java {src/test/java/shop/GoodTest.java: "syntax error"}

- runner: gradle
  is-heavy: true
  files:
    src/test/java/shop/GoodTest.java: *good_java
    src/test/java/shop/BadTest.java: *bad_java
    build.gradle: |
      apply plugin: 'java'
      sourceSets.test.compileClasspath += files('/usr/share/java/junit4.jar')
      sourceSets.test.runtimeClasspath += files('/usr/share/java/junit4.jar', '/usr/share/java/hamcrest.jar')
  commands: [gradle --offline --no-daemon -g .home test]
  results: *js_results
  adds-is-in: src/test/java/shop/GoodTest.java
  broken: *broken_java

# With a test adapter of its own, so that no package is needed.
- runner: dotnet
  is-heavy: true
  files:
    nuget.config: <configuration><packageSources><clear/></packageSources></configuration>
    Shop.TestAdapter.csproj: |
      <Project Sdk="Microsoft.NET.Sdk">
        <PropertyGroup>
          <TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework>
          <IsTestProject>true</IsTestProject><ImplicitUsings>enable</ImplicitUsings>
          <GenerateDependencyFile>false</GenerateDependencyFile>
        </PropertyGroup>
        <ItemGroup><Reference Include="$(MSBuildExtensionsPath)Microsoft.VisualStudio.TestPlatform.ObjectModel.dll"/></ItemGroup>
      </Project>
    Cart.cs: |
      using Microsoft.VisualStudio.TestPlatform.ObjectModel;
      using Microsoft.VisualStudio.TestPlatform.ObjectModel.Adapter;
      using Microsoft.VisualStudio.TestPlatform.ObjectModel.Logging;
      [FileExtension(".dll"), DefaultExecutorUri("executor://shop"), ExtensionUri("executor://shop")]
      public class Cart : ITestDiscoverer, ITestExecutor {
          public void DiscoverTests(IEnumerable<string> s, IDiscoveryContext c, IMessageLogger l, ITestCaseDiscoverySink d) {}
          public void RunTests(IEnumerable<TestCase> t, IRunContext c, IFrameworkHandle h) {}
          public void Cancel() {}
          public void RunTests(IEnumerable<string> sources, IRunContext context, IFrameworkHandle handle) {
              var filter = context.GetTestCaseFilter(new[] { "FullyQualifiedName" }, _ => TestCaseProperties.FullyQualifiedName);
              foreach (var (name, outcome) in new[] { ("adds", TestOutcome.Passed), ("later", TestOutcome.Skipped), ("wraps", TestOutcome.Failed) }) {
                  var test = new TestCase("Shop.Cart." + name, new Uri("executor://shop"), sources.First());
                  if (filter == null || filter.MatchTestCase(test, _ => test.FullyQualifiedName))
                      handle.RecordResult(new TestResult(test) { Outcome = outcome });
              }
          }
      }
  commands: [dotnet test --disable-build-servers, "dotnet test --disable-build-servers --collect:blame"]
  results: *crate_results
  adds-is-in: Cart.cs
  broken: {Cart.cs: "syntax error"}
