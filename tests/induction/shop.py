"""A generated shop with tools, a different one for every seed."""

from random import Random

REGIONS = {"north": "R1", "south": "R2", "east": "R3"}


class Shop:
    def __init__(self, seed):
        random = self.random = Random(seed)
        self.email = f"user{random.randrange(10**6)}@example.com"
        self.customer = {"id": f"C{random.randrange(10**6)}", "email": self.email, "tier": ("gold", "basic")[seed % 2]}
        statuses = ["pending", "shipped", "pending", *random.choices(["pending", "shipped"], k=random.randrange(4))]
        random.shuffle(statuses)
        self.orders = [
            {"id": f"O{number}", "status": status, "total": random.randrange(100, 9000), "placed": f"2025-03-{day:02}"}
            for number, status, day in zip(
                random.sample(range(10**5, 10**6), 6), statuses, random.sample(range(1, 29), 6), strict=False
            )
        ]
        self.products = [{"sku": f"S{n}", "name": f"Lamp {n}"} for n in random.sample(range(1000, 9999), 9)]
        self.written = []

    @property
    def pending(self):
        return [order["id"] for order in self.orders if order["status"] == "pending"]

    @property
    def tools(self):
        def write(name):
            return lambda **arguments: self.written.append((name, arguments)) or {"status": "ok"}

        def list_products(cursor=None):
            start = int(cursor[1:]) if cursor else 0
            return {"items": self.products[start : start + 3], "next": f"c{start + 3}" if start < 6 else None}

        writes = "cancel_order archive_order delete_order send_gift send_card ship save_favourites confirm_booking"
        return {name: write(name) for name in writes.split()} | {
            "find_customer": lambda email: self.customer,
            "list_orders": lambda customer_id: {"orders": self.orders},
            "get_order": lambda order_id: next(order for order in self.orders if order["id"] == order_id),
            "list_order_ids": lambda customer_id: [order["id"] for order in self.orders],
            "list_products": list_products,
            "search_products": lambda page: {"items": self.products[page * 3 - 3 : page * 3]},
            "get_news": lambda: {"headline": "Open on Sundays"},
        }

    def orders_of(self, call):
        return call("list_orders", customer_id=call("find_customer", email=self.email)["id"])["orders"]
