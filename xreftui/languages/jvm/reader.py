"""The readers of the family."""

from xreftui.languages.jvm.java.declarations import JavaReader
from xreftui.languages.jvm.kotlin.declarations import KotlinReader

READERS = {"java": JavaReader, "kotlin": KotlinReader}
