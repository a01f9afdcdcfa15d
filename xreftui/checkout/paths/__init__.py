"""Which files a checkout holds, what listings call them, and searching them."""
