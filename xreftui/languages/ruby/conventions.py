"""What is known of Ruby apart from its grammar and its rules."""

from xreftui.languages.conventions import Conventions

_KEYWORDS = """BEGIN END __ENCODING__ __FILE__ __LINE__ alias and begin break case class def defined? do else elsif end
    ensure false for if in module next nil not or redo rescue retry return self super then true undef unless until when
    while yield"""
_HOOKS = (
    r"initialize\w*|(?:method|const)_missing|respond_to_missing\?|to_(?:s|str|a|ary|h|hash|proc)|inspect|hash|eql\?"
    r"|each|coerce|included|extended|prepended|inherited"
)

CONVENTIONS = {
    "ruby": Conventions(
        language="Ruby",
        keywords=_KEYWORDS,
        endings="?!",
        capitals="constants",
        lone_cr_ends_line=False,
        exits="return|raise|throw",
        called_unasked=_HOOKS,
        plain_annotations=".*",  # the reader notes other things there
        computed_look_up=r"""(?:\.|(?P<own>\s))(?:public_)?send[( ](?!:\w)(?::?"(?P<start>\w+))?""",
        computed_import=r"""\b(?:require|require_relative|load)[( ](?!["'][^"'#]*["'])""",
        runs_at_import=True,
        script_guard=r"if (?:__FILE__|\$0|\$PROGRAM_NAME) ==",
        build_scripts=r".*\.gemspec",
        labels=True,
        shorthand="{key}: {value}",
        shorthand_tail=":",
        reflection=r"send\b|instance_variable_|const_get|define_method",
        strings_name_members=True,
    )
}
