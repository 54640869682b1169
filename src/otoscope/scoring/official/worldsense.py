"""WorldSense has no rules here. The module holds the reason, for those who ask for them by name."""

UNCONFIRMED = (
    "WorldSense's official rule is not confirmed: its authors publish no scoring script of their own. "
    "Leave out --rules to score it by Otoscope's rules, whose figures may not compare with published ones"
)
