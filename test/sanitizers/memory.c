/*
 * memory.c
 *		Allocations whose bounds AddressSanitizer can see.
 *
 * A memory context carves small chunks out of large blocks, inside which an overrun goes unnoticed.
 * A large chunk, though, gets a block of its own from malloc(), which is freed with it.  So the
 * linker sends our calls here, where each asks for a large chunk and poisons what it does not need.
 * The chunk is still PostgreSQL's, which may free or grow it as any other.
 */
#include "postgres.h"

#include <sanitizer/asan_interface.h>

#include "utils/memutils.h"

/*
 * Our own contexts get the smallest blocks there are.  That makes "large" cheaper, and also
 * separates most of what PostgreSQL allocates in them, such as a StringInfo's buffer.
 */
#define SMALL_BLOCK 1024
#define SMALL_SEPARATE_THRESHOLD (SMALL_BLOCK / 4)

static const char has_small_blocks[] = "small blocks";

extern MemoryContext __real_AllocSetContextCreateInternal(MemoryContext parent, const char *name,
														  Size min, Size initial, Size max);
extern void *__real_MemoryContextAllocExtended(MemoryContext context, Size size, int flags);
extern void *__real_repalloc(void *pointer, Size size);

MemoryContext
__wrap_AllocSetContextCreateInternal(MemoryContext parent, const char *name, Size min, Size initial,
									 Size max)
{
	/* With a minimum of 0 we might get a recycled context, which keeps its old threshold. */
	MemoryContext context =
		__real_AllocSetContextCreateInternal(parent, name, SMALL_BLOCK, SMALL_BLOCK, SMALL_BLOCK);

	MemoryContextSetIdentifier(context, has_small_blocks);
	return context;
}

static Size
padded(MemoryContext context, Size size)
{
	if (!IsA(context, AllocSetContext))
		return size;
	if (context->ident == has_small_blocks)
		return Max(size, SMALL_SEPARATE_THRESHOLD + 1);
	return Max(size, ALLOCSET_SEPARATE_THRESHOLD + 1);
}

static void *
poison_padding(MemoryContext context, char *chunk, Size size)
{
	if (chunk != NULL && IsA(context, AllocSetContext))
		ASAN_POISON_MEMORY_REGION(chunk + size, MAXALIGN(padded(context, size)) - size);
	return chunk;
}

void *
__wrap_MemoryContextAllocExtended(MemoryContext context, Size size, int flags)
{
	char *chunk =
		__real_MemoryContextAllocExtended(context, padded(context, size), flags & ~MCXT_ALLOC_ZERO);

	if (chunk != NULL && (flags & MCXT_ALLOC_ZERO))
		memset(chunk, 0, size);
	return poison_padding(context, chunk, size);
}

void *
__wrap_repalloc(void *pointer, Size size)
{
	MemoryContext context = GetMemoryChunkContext(pointer);

	return poison_padding(context, __real_repalloc(pointer, padded(context, size)), size);
}

void *
__wrap_MemoryContextAlloc(MemoryContext context, Size size)
{
	return __wrap_MemoryContextAllocExtended(context, size, 0);
}

void *
__wrap_MemoryContextAllocZero(MemoryContext context, Size size)
{
	return __wrap_MemoryContextAllocExtended(context, size, MCXT_ALLOC_ZERO);
}

void *
__wrap_palloc_extended(Size size, int flags)
{
	return __wrap_MemoryContextAllocExtended(CurrentMemoryContext, size, flags);
}

void *
__wrap_palloc(Size size)
{
	return __wrap_palloc_extended(size, 0);
}

void *
__wrap_palloc0(Size size)
{
	return __wrap_palloc_extended(size, MCXT_ALLOC_ZERO);
}

char *
__wrap_MemoryContextStrdup(MemoryContext context, const char *text)
{
	Size size = strlen(text) + 1;

	return memcpy(__wrap_MemoryContextAlloc(context, size), text, size);
}

char *
__wrap_pstrdup(const char *text)
{
	return __wrap_MemoryContextStrdup(CurrentMemoryContext, text);
}

char *
__wrap_pnstrdup(const char *text, Size limit)
{
	Size length = strnlen(text, limit);

	return memcpy(__wrap_palloc0(length + 1), text, length);
}
