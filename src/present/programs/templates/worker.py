import time

import pika

connection = pika.BlockingConnection(
    pika.ConnectionParameters('localhost'))
channel = connection.channel()
channel.queue_declare('tasks', durable=True)
channel.basic_qos(prefetch_count=1)


def work(channel, method, properties, body):
    print('Received', body.decode())
    time.sleep(3)
    print('Done')  # The word Done tells Warren that the work is over.
    channel.basic_ack(method.delivery_tag)


channel.basic_consume('tasks', work, auto_ack=False)
print('Waiting for messages')
channel.start_consuming()
