"""What `from spkplug_lab import ...` offers."""

from spkplug_lab.checking import check
from spkplug_lab.comparison import compare
from spkplug_lab.evaluation import Evaluation, evaluate
from spkplug_lab.metrics import Errors, identification_errors
from spkplug_lab.naming import compare_resolvers, train_resolver
from spkplug_lab.report import write_report
from spkplug_lab.table import Comparison, Row
from spkplug_lab.training import train

__all__ = [
    "Comparison",
    "Errors",
    "Evaluation",
    "Row",
    "check",
    "compare",
    "compare_resolvers",
    "evaluate",
    "identification_errors",
    "train",
    "train_resolver",
    "write_report",
]
