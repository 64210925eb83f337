"""The cache views: where the misses of a run come from, in its own caches or in any other."""

from isalab.ui.caches.view import CacheView

__all__ = ["CacheView"]
