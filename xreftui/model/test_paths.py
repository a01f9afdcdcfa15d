"""Telling a test's file by its path, as each language's tools and customs name them."""

import re

_FOLDERS = r"""
    (?i: (?:k?unit|self|integration|functional|e2e)?[-_]?tests? | testing | test[-_]?(?:data|suite|cases|utils)
       | kunit | __tests__ | __mocks__ | e2e )
  | [\w.-]*[-_.][Tt]ests? | [\w.]*[a-z.]Tests?                  # pool_tests, Pool.Tests, androidTest
"""
_FILES = r"""
    (?: test[-_][^/]* | [^/]*[-_](?:tests?|unittests?|selftests?|kunit) | tests? | selftests? | conftest ) \.\w+
  | [^/]* \.(?:test|spec|cy) \.[cm]?[jt]sx?
  | [^/]* _spec \.(?:rb|lua|sh)
  | [^/]* [a-z\d](?:Tests?|TestCase) \.(?:java|kts?|cs|php|scala|swift|cpp|cc|cxx|h|mm?)
  | [^/]* \.(?:bats|phpt)
"""
_TEST = re.compile(
    rf"""(?:^|/) (?: (?:{_FOLDERS}
                     ) / | (?:{_FILES}
                     ) $ | specs?/.*\.(?:rb|lua|[jt]sx?)$ )""",
    re.VERBOSE,
)


def is_test(path: str) -> bool:
    """`path` is from the root, so that a checkout which itself lies in a folder named `tests` is not all tests."""
    return _TEST.search(path.replace("\\", "/")) is not None
