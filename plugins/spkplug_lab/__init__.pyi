"""What `from spkplug_lab import ...` offers."""
# isort: skip_file

from .checking import check as check
from .comparison import compare as compare
from .evaluation import Evaluation as Evaluation, evaluate as evaluate, evaluate_systems as evaluate_systems
from .metrics import Errors as Errors, identification_errors as identification_errors
from .naming import compare_resolvers as compare_resolvers, train_resolver as train_resolver
from .report import write_report as write_report
from .systems import PAPER_LABELERS as PAPER_LABELERS
from .table import Comparison as Comparison, Row as Row
from .training import train as train
