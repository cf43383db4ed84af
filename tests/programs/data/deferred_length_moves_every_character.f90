! Characters of deferred length move whole, with a clause or none: scalars, arrays, sections and components.
! flags: -acc -mp=gpu
module names
  character(:), allocatable :: title
contains
  subroutine mark(text)
    character(:), allocatable, optional :: text
    !$acc serial
    if (present(text)) text(len(text):) = '!'
    !$acc end serial
  end subroutine
end module

program main
  use names
  type record
    character(:), allocatable :: name, lines(:)
  end type
  type(record) :: r
  type(record), pointer :: none => null()
  character(:), allocatable :: words(:)
  title = 'a title'
  words = ['one', 'two', 'six']
  r%name = 'first'

  call mark(title)
  call mark()
  !$omp target
  title(3:3) = 'T'
  words(3)(3:3) = 'n'
  r%name(5:5) = '.'
  !$omp end target
  if (title /= 'a Titl!' .or. words(3) /= 'sin' .or. r%name /= 'firs.') stop 1

  !$acc serial copy(words(2:2), r%name)
  words(2)(2:2) = 'o'
  r%name(4:4) = 'e'
  !$acc end serial
  if (words(2) /= 'too' .or. r%name /= 'fire.') stop 2
  !$acc serial
  r%name = 'fine.'
  !$acc end serial
  if (r%name /= 'fine.') stop 5

  !$acc enter data copyin(r)
  r%name = 'a longer name'
  allocate (character(4) :: r%lines(2))
  r%lines(2)(:) = 'line'
  !$acc enter data copyin(r%name, r%lines)
  !$acc serial present(r)
  r%name(len(r%name):) = '?'
  r%lines(2)(len(r%lines):) = 'k'
  !$acc end serial
  if (r%name /= 'a longer name') stop 3
  !$acc update self(r%name)
  !$acc exit data copyout(r%lines) delete(r%name)
  !$acc exit data delete(r)
  if (r%name /= 'a longer nam?' .or. r%lines(2) /= 'link') stop 4

  !$acc serial copy(none%name) if(associated(none))
  if (associated(none)) none%name(1:1) = '-'
  !$acc end serial
end program
