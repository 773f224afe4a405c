<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
  <title>{{ book.title }}: releases</title>
  <id>{{ id }}</id>
  <updated>{{ updated }}T00:00:00Z</updated>
  <author><name>{{ book.title }}</name></author>
  <link rel="alternate" type="text/html" href="{{ url }}"/>
  <link rel="self" href="{{ url[:-5] }}.xml"/>
  {% for item in items %}
  <entry>
    <title>{{ book.title }} {{ item.release.version }}</title>
    <id>{{ item.id }}</id>
    <updated>{{ item.day }}T00:00:00Z</updated>
    <link rel="alternate" type="text/html" href="{{ url }}#{{ item.release.anchor | urlencode }}"/>
    <content type="html" xml:base="{{ url }}">{{ item.html }}</content>
  </entry>
  {% endfor %}
</feed>
