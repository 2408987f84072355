import sys

import pika

connection = pika.BlockingConnection(
    pika.ConnectionParameters('localhost'))
channel = connection.channel()
channel.queue_declare('tasks', durable=True)
channel.confirm_delivery()

body = ' '.join(sys.argv[1:]) or 'Hello'
channel.basic_publish('', 'tasks', body,
                      pika.BasicProperties(delivery_mode=2))
print('Sent', body)
connection.close()
