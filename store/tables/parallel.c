#include "store/tables/parallel.h"

#define MAX_THREADS 8

typedef struct {
    const GPtrArray *items;
    GFunc work;
    gpointer data;
    int next;
} Queue;

static gpointer drain(gpointer shared)
{
    Queue *queue = shared;
    for (guint index; (index = (guint)g_atomic_int_add(&queue->next, 1)) < queue->items->len;)
        queue->work(queue->items->pdata[index], queue->data);
    return NULL;
}

void parallel_each(const GPtrArray *items, GFunc work, gpointer data)
{
    Queue queue = {.items = items, .work = work, .data = data};
    GThread *threads[MAX_THREADS] = {0};
    guint count = MIN(MIN(g_get_num_processors(), MAX_THREADS), items->len);
    for (guint i = 1; i < count; i++)
        threads[i] = g_thread_try_new("tables", drain, &queue, NULL);
    drain(&queue);
    for (guint i = 1; i < count; i++)
        if (threads[i])
            g_thread_join(threads[i]);
}
