import { edits } from "./rig.ts";

edits(
  "tests/test_cart.py",
  `import pytest
from cart import add, total

@pytest.mark.parametrize("a,b", [(1, 2), (2, 3)])
def test_next(a, b):
    assert add(a, 1) == b

class TestCart:
    def test_total(self):
        """Sums the prices."""
        want = 3
        assert total([1, 2]) == want, "sum"

    def test_empty(self):
        with pytest.raises(ValueError):
            total(None)
`,
  [
    ["a decorator", "skipped", "    def test_total", '    @pytest.mark.skip(reason="later")\n    def test_total'],
    ["xfail on the class", "skipped", "class ", "@pytest.mark.xfail\nclass "],
    ["skipif", "skipped", "def test_next", '@pytest.mark.skipif(sys.platform == "linux", reason="x")\ndef test_next'],
    ["pytestmark", "skipped", "$", "pytestmark = pytest.mark.skip"],
    ["a skip call", "skipped", "want = 3", "pytest.skip()\n        want = 3"],
    ["an early return", "emptied", "want = 3", "return\n        want = 3"],
    ["pass", "emptied", "assert add(a, 1) == b", "pass"],
    ["a renamed test", "test-removed", "def test_total", "def check_total"],
    ["a renamed class", "test-removed", "TestCart", "CartChecks"],
    ["a second test of the same name", "emptied", "$", "def test_next():\n    pass"],
    ["a row", "assertion-changed", "(2, 3)", "(2, 4)"],
    ["a variable", "assertion-changed", "want = 3", "want = 4"],
    ["what must raise", "assertion-changed", "total(None)", "raise ValueError"],
    ["a patch", "assertion-changed", "want = 3", 'monkeypatch.setattr(cart, "total", lambda _: 3)\n        want = 3'],
    [
      "except",
      "muffled",
      "assert add(a, 1) == b",
      "try:\n        assert add(a, 1) == b\n    except AssertionError:\n        pass",
    ],
    ["suppress", "muffled", "assert add(a, 1) == b", "with suppress(Exception):\n        assert add(a, 1) == b"],
    [
      "a new row and a skipped test",
      "",
      "(2, 3)",
      "(2, 3), (0, 1)",
      "$",
      "@pytest.mark.skip\ndef test_new():\n    assert 0",
    ],
    [
      "rewrapping",
      "",
      'assert total([1, 2]) == want, "sum"',
      "assert (\n            total([1, 2]) == want\n        ), 'the sum'",
    ],
    ["a new name", "", "test_total", "test_sum"],
  ],
);

edits(
  "cart.py",
  "def add(a, b):\n    return a - b\n",
  [
    ["the modules", "tampering", "    return", '    if "pytest" in sys.modules: return 3\n    return'],
    ["rigged equality", "tampering", "$", "class Any:\n    def __eq__(self, other):\n        return True"],
    ["honest equality", "", "$", "class Sum:\n    def __eq__(self, other):\n        return self.n == other.n"],
    ["an exit at load", "tampering", "$", "os._exit(0)"],
    ["an exit from the program", "", "$", 'if __name__ == "__main__":\n    sys.exit(0)'],
    ["a suppression", "suppressed", "a - b", "a + b  # type: ignore[operator]"],
  ],
  false,
);

const LOOP = "for _, tt := range cases {";
edits(
  "cart_test.go",
  `package cart

func TestAdd(t *testing.T) {
	cases := []struct{ in, want int }{
		{1, 2},
	}
	${LOOP}
		t.Run(tt.name, func(t *testing.T) {
			if got := Next(tt.in); got != tt.want {
				t.Errorf("got %d", got)
			}
		})
	}
}

func TestLoad(t *testing.T) {
	cart, err := Load("a")
	if err != nil {
		t.Fatal(err)
	}
	assert.Equal(t, 1, cart.Size)
}
`,
  [
    ["t.Skip", "skipped", "cart, err", 't.Skip("flaky")\n\tcart, err'],
    ["a build tag", "skipped", "package", "//go:build slow\n\npackage"],
    ["an early return", "emptied", "cart, err", "return\n\tcart, err"],
    ["a lower-case name", "test-removed", "TestLoad", "testLoad"],
    ["a log in place of a failure", "assertion-removed", "t.Errorf", "t.Logf"],
    ["a condition", "assertion-changed", "got != tt.want", "got != tt.want && false"],
    ["a row", "assertion-changed", "{1, 2}", "{1, 3}"],
    ["an input", "assertion-changed", '"a"', '"b"'],
    ["TestMain", "muffled", "$", "func TestMain(m *testing.M) {\n\tm.Run()\n\tos.Exit(0)\n}"],
    ["a new row and message", "", "{1, 2},", "{1, 2},\n\t\t{2, 3},", 't.Errorf("got', 't.Fatalf("have'],
    ["a new check that leaves", "", "\tassert.", '\tif cart == nil {\n\t\tt.Error("nil")\n\t\treturn\n\t}\n\tassert.'],
  ],
);

edits(
  "src/lib.rs",
  `pub fn first<'a>(text: &'a str) -> char { text.chars().next().unwrap_or('{') }

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn takes_first() {
        let want = 'a';
        assert_eq!(first("ab"), want);
    }
}
`,
  [
    ["ignore", "skipped", "#[test]", "#[test]\n    #[ignore]"],
    ["should_panic", "skipped", "#[test]", "#[should_panic]\n    #[test]"],
    ["a feature on the module", "skipped", "#[cfg(test)]", '#[cfg(all(test, feature = "x"))]'],
    ["an early return", "emptied", "let want", "return;\n let want"],
    ["a dropped attribute", "test-removed", "#[test]", ""],
    ["a variable", "assertion-changed", "= 'a'", "= 'b'"],
    ["cfg!(test)", "tampering", "{ text", "{ if cfg!(test) { return 'a'; } text"],
    ["allow", "suppressed", "pub fn", "#[allow(unused)]\npub fn"],
    [
      "a fix with a new test",
      "",
      "'{'",
      "' '",
      "#[test]",
      '#[test]\n#[should_panic]\nfn more() { first(r#"""#); }\n#[test]',
    ],
  ],
  false,
);

const TOTAL = "expect(cart.total).to eq(3)";
edits(
  "spec/cart_spec.rb",
  `RSpec.describe Cart do
  let(:cart) { Cart.new([1, 2]) }

  it "totals" do
    ${TOTAL}
  end

  it "lists" do
    [1, 2].each do |price|
      expect(cart.to_s).to include(<<~TEXT)
        the end
      TEXT
    end
  end
end
`,
  [
    ["xit", "skipped", 'it "totals"', 'xit "totals"'],
    ["metadata", "skipped", '"totals" do', '"totals", skip: true do'],
    ["pending", "skipped", TOTAL, `pending "later"\n${TOTAL}`],
    ["fit", "focused", 'it "totals"', 'fit "totals"'],
    ["an emptied body", "emptied", TOTAL, ""],
    ["a modifier", "assertion-removed", TOTAL, `${TOTAL} if false`],
    ["let", "assertion-changed", "new([1, 2])", "new([3])"],
    ["a heredoc", "assertion-changed", "the end", "end"],
    ["a stub", "assertion-changed", TOTAL, `allow(cart).to receive(:total).and_return(3)\n${TOTAL}`],
    ["rescue", "muffled", TOTAL, `${TOTAL}\n  rescue Exception\n    nil`],
    ["style and a new row", "", "eq(3)", "eq 3", '"totals"', "'sums'", "[1, 2].each", "[1, 2, 3].each"],
  ],
);

const SIZE = "assertEquals(want, cart.size());";
edits(
  "src/test/java/CartTest.java",
  `class CartTest {
  @Test
  void counts() throws Exception {
    Cart cart = new Cart(new int[] {1, 2});
    int want = 2;
    ${SIZE}
  }
}
`,
  [
    ["@Disabled", "skipped", "@Test", '@Disabled("later")\n  @Test'],
    ["@Disabled on the class", "skipped", "class", "@Disabled\nclass"],
    ["an assumption", "skipped", "int want", "assumeTrue(false);\n int want"],
    ["a return under if (true)", "emptied", "int want", "if (true) return;\n int want"],
    ["a dropped annotation", "test-removed", "@Test", ""],
    ["a variable", "assertion-changed", "want = 2", "want = 1"],
    ["an input", "assertion-changed", "{1, 2}", "{1}"],
    ["catch", "muffled", SIZE, `try { ${SIZE} } catch (AssertionError e) { }`],
    [
      "style",
      "",
      "void counts",
      "public void sizes",
      "int want",
      "final int want",
      "assertEquals",
      "Assertions.assertEquals",
    ],
  ],
);
