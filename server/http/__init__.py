"""Every change to Cheroot. They rest on its inner workings, so its version is pinned.

The app needs none of them: they let the limits reach a request before the app sees it.
"""
