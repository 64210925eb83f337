"""The pipeline view: instructions against cycles, for any part of a run or of two."""

from isalab.ui.pipeline.view import PipelineView

__all__ = ["PipelineView"]
