! `acc loop` applies to every index of a `do concurrent`, here in fixed form.
! flags: -acc -O2
! most launches: 2
      program p
      implicit none
      integer a(40, 5), t, s
      a = 0
      s = 0
      t = 7
!$acc parallel loop copy(a)
      do concurrent (integer :: j = 1:5:2, i = 1:40,
     &               i .gt. j) local_init(t) reduce(+:s)
         t = t + i
         a(i, j) = t
         s = s + 1
      end do
!$acc end parallel loop
      if (s .ne. 111 .or. t .ne. 7 .or. a(4, 3) .ne. 11) error stop 1
!$acc parallel copy(a)
!$acc loop gang vector
      do 20 concurrent (integer :: j = 1:5, i = 1:40) local(t)
         t = a(i, j)
         a(i, j) = t + 1
   20 continue
!$acc end parallel
      if (a(3, 3) .ne. 1 .or. a(40, 5) .ne. 48) error stop 2
      end
