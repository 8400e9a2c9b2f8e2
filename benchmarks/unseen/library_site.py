"""A small library in Flask-Admin, with its stock theme."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from flask import Flask
from flask_admin import Admin
from flask_admin.actions import action
from flask_admin.contrib.sqla import ModelView
from flask_sqlalchemy import SQLAlchemy

HOST = "library.localhost"
_folder = TemporaryDirectory(prefix="trodden-library-")
application = Flask(__name__)
application.config.update(SECRET_KEY="unused", SQLALCHEMY_DATABASE_URI=f"sqlite:///{Path(_folder.name, 'db')}")
db = SQLAlchemy(application)


class Reader(db.Model):
    id = db.Column(db.Integer, primary_key=True)
    name = db.Column(db.String(80), nullable=False)
    phone = db.Column(db.String(20))

    def __str__(self) -> str:
        return self.name


class Book(db.Model):
    id = db.Column(db.Integer, primary_key=True)
    title = db.Column(db.String(80), nullable=False)
    code = db.Column(db.String(20))
    shelf = db.Column(db.String(20))
    lost = db.Column(db.Boolean, default=False)
    reader_id = db.Column(db.ForeignKey(Reader.id))
    reader = db.relationship(Reader)


class Books(ModelView):
    column_list = form_columns = ("title", "code", "shelf", "reader", "lost")
    column_searchable_list, column_filters = ("title", "code"), ("shelf", "code")

    @action("lose", "Mark as lost", "Mark the selected books as lost?")
    def lose(self, ids: list[str]) -> None:
        Book.query.filter(Book.id.in_(ids)).update({"lost": True})
        db.session.commit()


class Readers(ModelView):
    page_size, column_default_sort = 6, "name"


_admin = Admin(application, "Library")
_admin.add_view(Books(Book, db, "Books"))
_admin.add_view(Readers(Reader, db, "Readers"))


def load(readers: dict[str, str], books: list[dict[str, Any]]) -> None:
    with application.app_context():
        db.drop_all()
        db.create_all()
        people = {name: Reader(name=name, phone=phone) for name, phone in readers.items()}
        db.session.add_all(
            [*people.values(), *(Book(**book | {"reader": people.get(book["reader"])}) for book in books)]
        )
        db.session.commit()


def dump() -> tuple[dict[str, str], list[dict[str, Any]]]:
    with application.app_context():
        books = [
            {name: getattr(book, name) for name in Books.column_list} | {"reader": book.reader and book.reader.name}
            for book in Book.query.order_by(Book.title)
        ]
        return {reader.name: reader.phone for reader in Reader.query}, books
